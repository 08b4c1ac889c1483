// POST /upscale takes an image and gives it back at twice the size. GET /stats says how the server is doing.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { buffer } from 'node:stream/consumers';
import { type Device, type MemoryInfo, OpError } from '@visionops/core';
import type { Upscaler } from '../upscaler.js';
import { enlarge } from './enlarge.js';
import { MAX_ACTIVE, MAX_BODY_BYTES, Refusal } from './limits.js';

/** The answer to GET /stats. */
export interface Stats {
  readonly active: number;
  readonly residentBytes: number;
  readonly device: MemoryInfo;
  /** Between turns of a 1 ms timer, since the start. */
  readonly eventLoopMs: { readonly p50: number; readonly p99: number; readonly max: number };
}

type Answer = readonly [status: number, type: string, body: Uint8Array | string];

function answerTo(error: Error): Answer {
  if (error instanceof Refusal) return [error.status, 'text/plain', `${error.message}\n`];
  console.error(error);
  const isPassing = error instanceof OpError && error.code === 'OUT_OF_MEMORY';
  return [isPassing ? 503 : 500, 'text/plain', 'the image could not be upscaled\n'];
}

/** Listens on loopback only. Port 0 takes any free one. */
export async function startServer(device: Device, upscaler: Upscaler, port: number): Promise<Server> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  let active = 0;

  function stats(): Stats {
    const [p50, p99, max] = [50, 99, 100].map((share) => delays.percentile(share) / 1e6);
    return {
      active,
      residentBytes: process.memoryUsage.rss(),
      device: device.memory(),
      eventLoopMs: { p50, p99, max },
    };
  }

  /** The headers decide whether a request is taken, so a refusal waits for no body and no other request. */
  async function upscale(request: IncomingMessage): Promise<Buffer> {
    const bytes = Number(request.headers['content-length']);
    if (!bytes) throw new Refusal(411, 'send an image, with its Content-Length');
    if (bytes > MAX_BODY_BYTES)
      throw new Refusal(413, `the body has ${bytes} bytes; the limit is ${MAX_BODY_BYTES}`);
    if (active === MAX_ACTIVE) throw new Refusal(503, `${MAX_ACTIVE} images are in hand; try again`);
    active++;
    try {
      const file = await buffer(request).catch(() =>
        Promise.reject(new Refusal(400, 'the body was cut short')),
      );
      return await enlarge(device, upscaler, file);
    } finally {
      active--;
    }
  }

  async function route(request: IncomingMessage): Promise<Answer> {
    const target = `${request.method} ${request.url}`;
    if (target === 'POST /upscale') return [200, 'image/png', await upscale(request)];
    if (target === 'GET /stats') return [200, 'application/json', JSON.stringify(stats())];
    throw new Refusal(404, 'use POST /upscale or GET /stats');
  }

  // A client that stalls loses its place.
  const patience = { requestTimeout: 10_000, connectionsCheckingInterval: 1000 };
  const server = createServer(patience, async (request, response) => {
    const [status, type, body] = await route(request).catch(answerTo);
    if (status === 503) response.setHeader('retry-after', 1);
    response.writeHead(status, { 'content-type': type }).end(body);
  });
  server.maxConnections = 256;
  server.timeout = 60_000;
  await once(server.listen(port, '127.0.0.1'), 'listening');
  delays.enable();
  return server.on('close', () => delays.disable());
}
