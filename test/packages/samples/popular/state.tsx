import { QueryClient, QueryClientProvider, useMutation, useQuery } from "@tanstack/react-query";
import { atom, useAtom } from "jotai";
import { create } from "zustand";
import { persist } from "zustand/middleware";

const useCart = create<{ count: number; add(): void }>()(persist((set) => ({ count: 0, add: () => set((cart) => ({ count: cart.count + 1 })) }), { name: "cart" }));
const theme = atom("light");

export function State() {
  const count = useCart((cart) => cart.count);
  const [name, setName] = useAtom(theme);
  const { data } = useQuery({ queryKey: ["a"], queryFn: async () => ({ id: 1 }) });
  const { mutate } = useMutation({ mutationFn: async (id: number) => id });
  // @ts-expect-error
  count.trim();
  // @ts-expect-error
  setName(1);
  // @ts-expect-error
  mutate("1");
  useCart.persist.clearStorage();
  return <QueryClientProvider client={new QueryClient()}>{name} {data?.id}</QueryClientProvider>;
}
