import { Area, AreaChart, Bar, BarChart, CartesianGrid, Cell, Legend, Line, LineChart, Pie, PieChart, ResponsiveContainer, Tooltip, type TooltipContentProps, XAxis, YAxis } from "recharts";

const data = [{ month: "Jan", spent: 3 }];
const Tip = ({ active, payload, label }: Partial<TooltipContentProps<number, string>>) =>
  active ? <p>{label}: {payload?.map((entry) => entry.value)}</p> : null;

export const Charts = () => (
  <div>
    <ResponsiveContainer width="100%" height={300}>
      <BarChart data={data} margin={{ top: 8, right: 8 }} onClick={(state) => alert(state.activeLabel)}>
        <CartesianGrid strokeDasharray="3 3" vertical={false} />
        <XAxis dataKey="month" tickLine={false} tick={{ fontSize: 12, fill: "#888" }} />
        <YAxis tickFormatter={(value) => `$${value}`} width={40} />
        <Tooltip formatter={(value) => [`$${Number(value).toFixed(2)}`, "Spent"]} contentStyle={{ borderRadius: 8 }} cursor={{ fill: "#eee" }} />
        <Legend />
        <Bar dataKey="spent" fill="var(--color-primary)" radius={[4, 4, 0, 0]} onClick={(bar, index) => alert(`${bar.value} ${index}`)} />
      </BarChart>
    </ResponsiveContainer>
    <LineChart width={300} height={200} data={data}>
      <Line type="monotone" dataKey="spent" stroke="#000" strokeWidth={2} dot={false} activeDot={{ r: 4 }} />
      <Tooltip content={<Tip />} />
    </LineChart>
    <AreaChart data={data}>
      <defs><linearGradient id="fade"><stop offset="5%" stopColor="#000" stopOpacity={0.8} /></linearGradient></defs>
      <Area dataKey="spent" fill="url(#fade)" fillOpacity={1} />
    </AreaChart>
    <PieChart>
      <Pie data={data} dataKey="spent" nameKey="month" innerRadius={60} label={({ name, percent }) => `${name} ${(percent ?? 0) * 100}`}>
        {data.map((row) => <Cell key={row.month} fill="#000" />)}
      </Pie>
    </PieChart>
    {/* @ts-expect-error */}
    <BarChart layout="diagonal" />
    {/* @ts-expect-error */}
    <Bar dataKey="spent" fil="red" />
    {/* @ts-expect-error */}
    <XAxis hide="yes" />
  </div>
);
