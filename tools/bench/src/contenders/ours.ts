import { setTimeout as sleep } from 'node:timers/promises';
import { createDevice, type Device, type Tensor } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { describeDevice, disposeAll, download, upload } from '../device.js';
import type { HostTensors } from '../host-tensor.js';
import { BURST, timeCalls } from '../timing.js';
import { activationNames, type Call, callFor, type Operands, withSaved } from './calls.js';
import type { Contender, Job, Runner } from './contender.js';

export const OURS = 'ours';
export const WITH_TRANSFER = 'ours + transfer';

/** Long enough for our idle workers to stop spinning before the next turn. */
const SETTLE_MS = 3;

export function openDevice(threads: number): Promise<Device> {
  return createDevice(cpuNative({ threads }));
}

interface Extras {
  /** Whether calls follow one another in the queue, as a network's layers do, and only the last is awaited. */
  readonly queued?: boolean;
  /** These are uploaded in each call, and the results are read back. */
  readonly transferred?: HostTensors | undefined;
  /** Runs before each call, untimed. */
  readonly prepare?: (() => Promise<void>) | undefined;
}

/** Times `call` on tensors that stay on the device. */
export function deviceRunner(
  device: Device,
  call: Call,
  resident: Operands,
  { transferred, prepare, queued }: Extras = {},
): Runner {
  let readback: HostTensors | undefined;
  const burst = queued || (device.backend === 'cuda' && !transferred) ? BURST : 1;
  const stay = async (): Promise<void> => {
    for (let i = 1; i < burst; i++) disposeAll(call(resident));
    const outputs = call(resident);
    await device.idle();
    disposeAll(outputs);
  };
  const travel = async (activations: HostTensors): Promise<void> => {
    const outputs = device.scope(() => call({ ...resident, ...upload(device, activations) }));
    readback = await download(outputs, readback);
  };
  return {
    results: () => download(call(resident)),
    async time(duration) {
      const times = await timeCalls(transferred ? () => travel(transferred) : stay, duration, prepare);
      await sleep(SETTLE_MS);
      return times.map((time) => time / burst);
    },
    dispose: async () => disposeAll(resident),
  };
}

export function prepareOn(
  device: Device,
  job: Job,
  { transferred, queued = false }: Omit<Extras, 'prepare'> = {},
): Runner {
  const resident = withSaved(job, upload(device, job.inputs));
  // Training changes a weight at every step, so no backward call finds it already packed.
  const updateWeight = (): Promise<void> => {
    (resident.weight as Tensor).write(job.inputs.weight.data);
    return device.idle();
  };
  const isTrained = 'weight' in job.layer && (job.pass === 'backward' || job.layer.weights === 'rewritten');
  return deviceRunner(device, callFor(job), resident, {
    transferred,
    queued: queued && !isTrained,
    prepare: isTrained ? updateWeight : undefined,
  });
}

export function ours(device: Device, queued: boolean = false): Contender {
  return {
    name: OURS,
    description: describeDevice(device),
    prepare: async (job) => prepareOn(device, job, { queued }),
  };
}

export function oursWithTransfer(device: Device): Contender {
  const prepare = async (job: Job): Promise<Runner | undefined> => {
    if (job.layout !== 'NCHW') return undefined;
    const transferred = Object.fromEntries(activationNames(job).map((name) => [name, job.inputs[name]]));
    return prepareOn(device, job, { transferred });
  };
  return { ...ours(device), name: WITH_TRANSFER, prepare };
}
