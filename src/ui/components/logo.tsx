export const Logo = ({ size = 26 }: { size?: number }) => (
  <svg class="logo" width={size} height={size} viewBox="0 0 32 32" aria-hidden="true">
    <g transform="rotate(-45 16 16)">
      <path d="M15 9H7a7 7 0 0 0 0 14h8z" />
      <path d="M17 9h8a7 7 0 0 1 0 14h-8z" />
    </g>
  </svg>
);
