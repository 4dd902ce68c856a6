import dns from "node:dns";

// Loaded with --import, this is a program's whole resolver: names under .test are on loopback, and no other exists.
dns.lookup = ((hostname: string, options, callback = options) => {
  if (!/^(?:localhost|127\.0\.0\.1|.+\.test)$/.test(hostname))
    process.nextTick(callback, Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: "ENOTFOUND" }));
  else if (options.all) process.nextTick(callback, null, [{ address: "127.0.0.1", family: 4 }]);
  else process.nextTick(callback, null, "127.0.0.1", 4);
}) as typeof dns.lookup;
