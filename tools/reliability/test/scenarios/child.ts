/** Runs the scenarios of one topic on one backend, and prints each one's outcome. */
import { createDevice, type Device } from '@visionops/core';
import { PLUGINS } from '../../../conformance/src/plugins.js';
import { TOPICS } from './index.js';
import type { Scenarios } from './scenario.js';

const [topic, backend] = process.argv.slice(2);
const scenarios: Scenarios = TOPICS[topic];
const outcomes: Record<string, string> = {};
for (const [title, scenario] of Object.entries(scenarios)) {
  const devices: Device[] = [];
  const open = async () => devices[devices.push(await createDevice(PLUGINS[backend]())) - 1];
  outcomes[title] = await scenario(await open(), open).then(
    () => 'passed',
    (error) => error.stack,
  );
  await Promise.all(devices.map((device) => device.close()));
}
console.log(JSON.stringify(outcomes));
