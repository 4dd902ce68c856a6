import { createClient } from "capsule/client";
import type app from "../server/index";
import { toast } from "./ui/toast";

export const { useQuery, useMutation } = createClient<typeof app>();

export const report = (failure: Error) => toast.error(failure.message);
