// Usage: node dist/examples/filter.js ADDRESS, for examples/clients/filter.toml.
import { openStudy } from "simscout";

const study = await openStudy(process.argv[2] ?? "127.0.0.1:7340", "filter");
for await (const trial of study) {
  const { r, c } = trial.parameters as Record<string, number>;
  const corners = Object.entries(trial.corners).map(([name, { drift }]) => [
    name,
    { bw: 1 / (6.2832 * r * Number(drift) * c) },
  ]);
  await trial.tell(Object.fromEntries(corners));
}
await study.close();
