import * as d3 from "d3";

export function plot(svg: SVGSVGElement, rows: { x: number; y: number }[]) {
  const x = d3.scaleLinear().domain([0, d3.max(rows, (row) => row.x) ?? 0]).range([0, 100]);
  d3.select(svg).append("g").call(d3.axisBottom(x));
  d3.select(svg).selectAll("circle").data(rows).join("circle").transition().duration(200).attr("cx", (row) => x(row.x));
  // @ts-expect-error
  x.domain("wide", 2);
  return d3.line<{ x: number; y: number }>().x((row) => x(row.x))(rows);
}
