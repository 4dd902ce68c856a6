import { forwardRef, type InputHTMLAttributes } from "react";
import { Controller, FormProvider, type SubmitHandler, useFieldArray, useForm } from "react-hook-form";

type Values = { name: string; age: number; kind: string; guests: { email: string }[] };

const Input = forwardRef<HTMLInputElement, InputHTMLAttributes<HTMLInputElement>>((props, ref) => <input ref={ref} {...props} />);

export function Form() {
  const form = useForm<Values>({ defaultValues: { name: "" } });
  const { register, handleSubmit, control, watch, formState: { errors, isSubmitting } } = form;
  const { fields } = useFieldArray({ control, name: "guests" });
  const save: SubmitHandler<Values> = (values) => alert(values.name);
  // @ts-expect-error
  register("nmae");
  // @ts-expect-error
  watch("age").trim();
  return (
    <FormProvider {...form}>
      <form onSubmit={handleSubmit(save)}>
        <Input {...register("name", { required: "Needed" })} aria-invalid={!!errors.name} />
        <input type="number" {...register("age", { valueAsNumber: true, min: 1 })} />
        <select {...register("kind")} />
        <textarea {...register("name")} />
        {fields.map((field, index) => <input key={field.id} {...register(`guests.${index}.email`)} />)}
        <Controller control={control} name="kind" render={({ field }) => <input {...field} />} />
        <button disabled={isSubmitting} onClick={handleSubmit((values) => alert(values.age))}>{errors.name?.message}</button>
      </form>
    </FormProvider>
  );
}
