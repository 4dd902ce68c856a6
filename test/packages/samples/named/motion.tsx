import { AnimatePresence, type HTMLMotionProps, motion, useScroll, useTransform, type Variants } from "motion/react";
import { useRef } from "react";

const fade: Variants = { hidden: { opacity: 0, y: 8 }, shown: { opacity: 1, y: 0, transition: { staggerChildren: 0.1 } } };
const Press = (props: HTMLMotionProps<"button">) => <motion.button whileTap={{ scale: 0.95 }} {...props} />;

export function Moving({ isOpen }: { isOpen: boolean }) {
  const box = useRef<HTMLDivElement>(null);
  const y = useTransform(useScroll({ target: box }).scrollYProgress, [0, 1], [0, 100]);
  return (
    <AnimatePresence mode="wait">
      {isOpen && (
        <motion.div key="a" ref={box} className="p-4" style={{ y, position: "relative" }} variants={fade} initial="hidden" animate="shown" exit={{ opacity: 0 }} transition={{ duration: 0.2, ease: "easeOut" }} onClick={(event) => event.stopPropagation()}>
          <motion.li layout drag="x" onDragEnd={(_, info) => alert(info.offset.x)}>One</motion.li>
          <motion.a href="/" whileHover={{ scale: 1.1 }}>Home</motion.a>
          <motion.svg viewBox="0 0 1 1"><motion.path d="M0 0" animate={{ pathLength: 1 }} /></motion.svg>
          <Press type="submit" disabled>Go</Press>
          {/* @ts-expect-error */}
          <motion.div transition={{ duration: "slow" }} />
          {/* @ts-expect-error */}
          <motion.div href="/" />
        </motion.div>
      )}
    </AnimatePresence>
  );
}
