import type { ChartOptions } from "chart.js";
import Chart from "chart.js/auto";
import { useEffect, useRef } from "react";

const options: ChartOptions<"bar"> = {
  responsive: true,
  plugins: { legend: { display: false }, tooltip: { callbacks: { label: (item) => `${item.parsed.y}` } } },
  scales: { y: { beginAtZero: true, ticks: { callback: (value) => `$${value}` } } },
};

export function Canvas() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (!canvas.current) return;
    const chart = new Chart(canvas.current, { type: "bar", data: { labels: ["a"], datasets: [{ data: [1] }] }, options });
    // @ts-expect-error
    new Chart(canvas.current, { type: "bars", data: { datasets: [] } });
    return () => chart.destroy();
  }, []);
  return <canvas ref={canvas} />;
}
