import { listen, tell } from "./holder.ts";

/** Each frame has an opaque origin of its own, so a `BroadcastChannel` reaches the app's other tabs through the trusted page. */
export function installBroadcasts(): void {
  const { postMessage } = BroadcastChannel.prototype;
  BroadcastChannel.prototype.postMessage = function (this: BroadcastChannel, data) {
    postMessage.call(this, data);
    tell({ type: "broadcast", name: this.name, data });
  };
  listen((message) => {
    if (message.type !== "broadcast") return;
    const channel = new BroadcastChannel(message.name);
    postMessage.call(channel, message.data);
    channel.close();
  });
}
