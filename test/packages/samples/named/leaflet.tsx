import L, { type LatLngExpression } from "leaflet";
import "leaflet/dist/leaflet.css";
import { useEffect, useRef } from "react";

const LISBON: LatLngExpression = [38.7, -9.1];

export function Places() {
  const box = useRef<HTMLDivElement>(null);
  const shown = useRef<L.Map | null>(null);
  useEffect(() => {
    const map = L.map(box.current!).setView(LISBON, 13);
    shown.current = map;
    L.marker(LISBON, { icon: L.divIcon({ className: "pin" }) }).addTo(map).bindPopup("Here");
    map.on("click", (event) => alert(event.latlng.lat));
    // @ts-expect-error
    map.setZoom("near");
    return () => void map.remove();
  }, []);
  return <div ref={box} />;
}
