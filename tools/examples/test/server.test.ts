import { once } from 'node:events';
import { type ClientRequest, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import sharp from 'sharp';
import { afterAll, afterEach, expect, test } from 'vitest';
import { MAX_ACTIVE, MAX_BODY_BYTES } from '../src/server/limits.js';
import { residentByQuarter, runLoad } from '../src/server/load.js';
import { startServer } from '../src/server/server.js';
import { createUpscaler, loadUpscalerWeights } from '../src/upscaler.js';
import { plain } from './support.js';

const device = await createDevice(cpuNative());
const server = await startServer(device, createUpscaler(device, await loadUpscalerWeights()), 0);
const url = `http://127.0.0.1:${server.address().port}`;
const weights = device.memory().tensors;
const png = await plain(5, 3).png().toBuffer();

const post = (body: Uint8Array | string) => fetch(`${url}/upscale`, { method: 'POST', body });
const active = async () => (await (await fetch(`${url}/stats`)).json()).active;

/** A request that has sent its headers, and none of its body. */
function announce(headers: Record<string, number | string>): ClientRequest {
  const pending = request(`${url}/upscale`, { method: 'POST', headers, agent: false }).on('error', () => {});
  pending.flushHeaders();
  return pending;
}

async function answerTo(pending: ClientRequest) {
  const [response] = await once(pending, 'response');
  return `${response.statusCode} ${await text(response)}`;
}

afterEach(async () => {
  await expect.poll(active, { timeout: 60_000 }).toBe(0);
  expect(device.memory().tensors).toBe(weights);
});
afterAll(() => {
  server.close().closeAllConnections();
  return device.close();
});

test('listens on loopback only', () => {
  expect(server.address().address).toBe('127.0.0.1');
});

test.each([
  ['a JPEG that lies on its side', plain(5, 3).withMetadata({ orientation: 6 }).jpeg(), 6, 10],
  ['a WebP with alpha', plain(5, 3).ensureAlpha(0.5).webp(), 10, 6],
  ['a grey 16-bit pixel', plain(1, 1).toColourspace('grey16').png(), 2, 2],
  ['the longest side', plain(512, 1).png(), 1024, 2],
])('%s comes back as an RGB PNG of twice the size', async (_, image, width, height) => {
  const answer = await (await post(await image.toBuffer())).arrayBuffer();
  expect(await sharp(answer).metadata()).toMatchObject({ format: 'png', width, height, channels: 3 });
});

test('a body that is too long, or of unknown length, is refused before it is sent', async () => {
  expect(await answerTo(announce({ 'content-length': MAX_BODY_BYTES + 1 }))).toBe(
    '413 the body has 2097153 bytes; the limit is 2097152\n',
  );
  expect(await answerTo(announce({ 'transfer-encoding': 'chunked' }))).toMatch(/^411 /);
});

test('an image that is too large is refused by its header', async () => {
  // The pixels that follow are those of the small image, so decoding them would fail with 400.
  const boastful = Buffer.from(png);
  boastful.writeUInt32BE(60_000, 16);
  boastful.writeUInt32BE(50_000, 20);
  boastful.writeUInt32BE(crc32(boastful.subarray(12, 29)), 29);
  const response = await post(boastful);
  expect([response.status, await response.text()]).toEqual([
    413,
    'the image is 60000x50000; a side may have 512 pixels\n',
  ]);
  expect((await post(await plain(1, 513).png().toBuffer())).status).toBe(413);
});

test('what is no image, half of one, or one of another format is refused', async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>';
  for (const body of ['hello', png.subarray(0, png.length - 24), svg])
    expect((await post(body)).status).toBe(400);
  expect((await fetch(`${url}/upscale`)).status).toBe(404);
});

test('one request too many is refused while the others wait, and a client that leaves frees its place', async () => {
  const headers = { 'content-length': png.length };
  const [patient, ...leaving] = Array.from({ length: MAX_ACTIVE }, () => announce(headers));
  await expect.poll(active, { timeout: 60_000 }).toBe(MAX_ACTIVE);
  expect(await answerTo(announce(headers))).toBe('503 8 images are in hand; try again\n');
  for (const pending of leaving) pending.destroy();
  expect(await answerTo(patient.end(png))).toMatch(/^200 .PNG/);
});

test('under more clients than it takes, every answer is right and memory is flat', async () => {
  const report = await runLoad({ clients: 12, side: 36, isOver: (answered) => answered >= 300 });
  expect(report.wrong).toBe(0);
  expect(report.refused).toBeGreaterThan(0);
  const [first, last] = [report.stats[0].device, report.stats.at(-1).device];
  expect([last.tensors, last.liveBytes]).toEqual([first.tensors, first.liveBytes]);
  const [, warm, , end] = residentByQuarter(report);
  expect(end - warm).toBeLessThan(32);
});
