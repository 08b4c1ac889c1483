/** The page's end of models/page.ts. Its clock starts with the page, so a load includes fetching everything. */
import { ARRAY_TYPES, type HostTensor, type HostTensors, mapValues } from '../host-tensor.js';
import type { OpenModel, ReadFile } from '../models/opened.js';
import { timeCalls } from '../timing.js';

export interface PageRequest {
  readonly file: string;
  readonly externalFiles: readonly string[];
  readonly inputs: Readonly<Record<string, Omit<HostTensor, 'data'>>>;
  readonly threads: number;
}

export type PageCommand = ['results'] | ['time', duration: number];

export interface PageReply {
  readonly value?: unknown;
  readonly error?: string;
}

declare const navigator: { readonly userAgent: string };

export function urlOf(route: 'model' | 'input' | 'output', name: string): string {
  return `/${route}/${encodeURIComponent(name)}`;
}

const readModel: ReadFile = async (name) =>
  new Uint8Array(await (await fetch(urlOf('model', name))).arrayBuffer());

async function fetchInputs({ inputs }: PageRequest): Promise<HostTensors> {
  const fetched = Object.entries(inputs).map(async ([name, { dtype, shape }]) => {
    const data = new ARRAY_TYPES[dtype](await (await fetch(urlOf('input', name))).arrayBuffer());
    return [name, { data, dtype, shape }];
  });
  return Object.fromEntries(await Promise.all(fetched));
}

async function sendOutputs(outputs: HostTensors): Promise<PageRequest['inputs']> {
  for (const [name, { data }] of Object.entries(outputs))
    await fetch(urlOf('output', name), { method: 'POST', body: new Blob([data as Uint8Array<ArrayBuffer>]) });
  return mapValues(outputs, ({ dtype, shape }) => ({ dtype, shape }));
}

/** The answer to a reply is the next command. */
async function exchange(reply: PageReply): Promise<PageCommand> {
  return (
    await fetch('/reply', { method: 'POST', body: JSON.stringify(reply) })
  ).json() as Promise<PageCommand>;
}

export async function servePage(
  open: (request: PageRequest, read: ReadFile) => Promise<OpenModel>,
): Promise<void> {
  try {
    const request = (await (await fetch('/request')).json()) as PageRequest;
    const [model, inputs] = await Promise.all([open(request, readModel), fetchInputs(request)]);
    const call = (): Promise<HostTensors> => model.run(inputs);
    await call();
    const browser = /(Chrome|Firefox)\/\d+/.exec(navigator.userAgent)?.[0].replace('/', ' ');
    let value: unknown = {
      loadMilliseconds: performance.now(),
      description: `${model.description} in ${browser}`,
    };
    for (;;) {
      const command = await exchange({ value });
      value = command[0] === 'time' ? await timeCalls(call, command[1]) : await sendOutputs(await call());
    }
  } catch (error) {
    await exchange({ error: String(error) });
  }
}
