// Preloaded into every Node program, which would otherwise listen on all
// interfaces. The address is swapped at the last step before bind(2): a host
// passed to listen() is looked up first, and some programs read their port
// before that lookup would end.
"use strict";

const { Server } = require("node:net");

Server.prototype._listen2 = new Proxy(Server.prototype._listen2, {
  apply(setUp, server, args) {
    const isPipe = args[1] === -1;
    if (!isPipe) {
      args[0] = "127.0.0.1";
      args[2] = 4;
    }
    return Reflect.apply(setUp, server, args);
  },
});
