import { arrayMove, SortableContext, useSortable } from "@dnd-kit/sortable";
import { zodResolver } from "@hookform/resolvers/zod";
import { useForm } from "react-hook-form";
import * as z from "zod";

const Values = z.object({ name: z.string().min(1) });

export function Sorted() {
  const { attributes, listeners, setNodeRef } = useSortable({ id: "a" });
  const { register, handleSubmit } = useForm({ resolver: zodResolver(Values) });
  // @ts-expect-error
  register("nmae");
  return (
    <SortableContext items={arrayMove(["a", "b"], 0, 1)}>
      <form ref={setNodeRef} {...attributes} {...listeners} onSubmit={handleSubmit((values) => values.name.trim())}><input {...register("name")} /></form>
    </SortableContext>
  );
}
