// The client loads the .proto files when it starts, so they ship with it.
import { cpSync } from "node:fs";

const filter = (path) => path.endsWith("v1") || path.endsWith(".proto");
cpSync("../../proto/simscout/v1", "dist/proto/simscout/v1", { recursive: true, filter });
