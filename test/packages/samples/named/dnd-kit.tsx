import { closestCenter, DndContext, type DragEndEvent, DragOverlay, KeyboardSensor, PointerSensor, useDraggable, useDroppable, useSensor, useSensors } from "@dnd-kit/core";
import type { CSSProperties, ReactNode } from "react";

function Card({ id }: { id: string }) {
  const { attributes, listeners, setNodeRef, transform } = useDraggable({ id });
  const style: CSSProperties = { transform: transform ? `translate(${transform.x}px)` : undefined };
  return <div ref={setNodeRef} style={style} {...listeners} {...attributes}><button {...attributes} {...listeners} /></div>;
}

function Column({ children }: { children: ReactNode }) {
  const { setNodeRef, isOver } = useDroppable({ id: "done" });
  return <section ref={setNodeRef} className={isOver ? "ring" : ""}>{children}</section>;
}

export function Board() {
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: { distance: 4 } }), useSensor(KeyboardSensor));
  const drop = ({ active, over }: DragEndEvent) => alert(`${active.id} ${over?.id}`);
  // @ts-expect-error
  useDraggable({});
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={drop} onDragStart={(event) => alert(event.active.id)}>
      <Column><Card id="a" /></Column>
      <DragOverlay><p>Card</p></DragOverlay>
      {/* @ts-expect-error */}
      <DndContext sensors="all" />
    </DndContext>
  );
}
