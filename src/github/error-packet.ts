const HEAD_BYTES = 1024;

/** A packet begins with its length in hex, which counts those four digits. */
const ERROR_PACKET = /^(?:[\da-f]{4}# service=\S+\n0000)?([\da-f]{4})(ERR .*)/s;

/**
 * The text of the error packet with which a git server refuses a request while it answers 200. just-git would read one as
 * a repository with no branches. The response stays unread.
 */
export async function errorPacketOf(response: Response): Promise<string | undefined> {
  let head = "";
  for await (const chunk of response.clone().body ?? []) {
    head += new TextDecoder().decode(chunk.subarray(0, HEAD_BYTES));
    if (head.length >= HEAD_BYTES) break;
  }
  const [, length = "", packet] = ERROR_PACKET.exec(head) ?? [];
  return packet?.slice("ERR ".length, Number.parseInt(length, 16) - length.length).trim();
}
