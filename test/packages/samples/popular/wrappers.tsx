import { BarElement, CategoryScale, Chart, LinearScale } from "chart.js";
import { motion } from "framer-motion";
import { Bar } from "react-chartjs-2";
import { MapContainer, Marker, Popup, TileLayer } from "react-leaflet";

Chart.register(BarElement, CategoryScale, LinearScale);

export const Wrappers = () => (
  <motion.div animate={{ opacity: 1 }} className="p-2">
    <Bar data={{ labels: ["a"], datasets: [{ data: [1] }] }} options={{ responsive: true }} height={200} />
    <MapContainer center={[0, 0]} zoom={3} style={{ height: 300 }}>
      <TileLayer url="/tiles/{z}/{x}/{y}.png" attribution="Us" />
      <Marker position={[0, 0]} eventHandlers={{ click: (event) => alert(event.latlng.lat) }}><Popup>Here</Popup></Marker>
    </MapContainer>
    {/* @ts-expect-error */}
    <Bar />
    {/* @ts-expect-error */}
    <Marker position="here" />
    {/* @ts-expect-error */}
    <motion.p drag="z" />
  </motion.div>
);
