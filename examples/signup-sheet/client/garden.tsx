const LEAVES = "M0 0C-13 0-19-8-19-17-8-17 0-11 0 0zM0-5C0-18 8-24 19-24 19-13 13-5 0-5z";

interface Plant {
  x: number;
  height: number;
  /** The colour of its flower, as a class. */
  bloom?: string;
  size?: number;
}

const PLANTS: Plant[] = [
  { x: 30, height: 24 },
  { x: 78, height: 105, bloom: "fill-cream", size: 0.6 },
  { x: 138, height: 168, bloom: "fill-radish", size: 0.85 },
  { x: 186, height: 46 },
  { x: 246, height: 226, bloom: "fill-marigold", size: 1.3 },
  { x: 312, height: 112, bloom: "fill-radish", size: 0.65 },
  { x: 364, height: 164, bloom: "fill-cream", size: 0.8 },
  { x: 412, height: 30 },
];

const Flower = ({ x, height, bloom, size }: Plant) => (
  <g transform={`translate(${x} 300)`}>
    <path d={`M0 0V${-height}`} class="stroke-leaf stroke-4" />
    {height > 150 && (
      <path d={LEAVES} transform={`translate(0 ${-height * 0.55}) scale(-1.3 1.3)`} class="fill-sprout" />
    )}
    <path
      d={LEAVES}
      transform={`translate(0 ${bloom ? -height * 0.22 : 4 - height}) scale(${bloom ? 1.6 : 1.2})`}
      class={bloom ? "fill-leaf" : "fill-sprout"}
    />
    {bloom && (
      <g transform={`translate(0 ${-height}) scale(${size})`} class={bloom}>
        {[0, 36, 72, 108, 144].map((angle) => (
          <ellipse key={angle} rx="9.5" ry="42" transform={`rotate(${angle + x})`} />
        ))}
        <circle r="15" class={bloom === "fill-cream" ? "fill-marigold" : "fill-[#4a2a17]"} />
      </g>
    )}
  </g>
);

export const Garden = (props: { class: string }) => (
  <svg aria-hidden="true" viewBox="0 0 440 300" class={props.class}>
    {PLANTS.map((plant) => (
      <Flower key={plant.x} {...plant} />
    ))}
  </svg>
);

/** One place on a shift: an empty pot, until someone takes it. */
export const Seedling = ({ isGrown, class: size }: { isGrown: boolean; class: string }) => (
  <svg aria-hidden="true" viewBox="-21 -27 42 58" class={size}>
    {isGrown && <path d={`${LEAVES}M-1.5-6h3v14h-3z`} class="fill-leaf" />}
    <path
      d="M-15 5h30v7h-3l-3 17H-9l-3-17h-3z"
      stroke-linejoin="round"
      class={`stroke-2 ${isGrown ? "fill-[#c8693c] stroke-[#c8693c]" : "fill-muted stroke-[#c2b48a]"}`}
    />
  </svg>
);
