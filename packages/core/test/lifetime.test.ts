import { createDevice, type Device, OpError } from '@visionops/core';
import { beforeEach, expect, test } from 'vitest';
import { scale } from './scale.js';

let device: Device;
beforeEach(async () => {
  device = await createDevice();
});

test('memory counts handles, and shared storage once', () => {
  const tensor = device.zeros([3], 'float64');
  const view = tensor.reshape([3, 1]);
  expect(device.memory()).toEqual({ tensors: 2, liveBytes: 24, cachedBytes: 0, peakBytes: 24 });
  tensor.dispose();
  tensor.dispose();
  expect(device.memory()).toMatchObject({ tensors: 1, liveBytes: 24 });
  view[Symbol.dispose]();
  expect(device.memory()).toEqual({ tensors: 0, liveBytes: 0, cachedBytes: 0, peakBytes: 24 });
});

test('the peak includes scratch, and outlasts close', async () => {
  scale(device.zeros([10]));
  await device.close();
  // x and y in float32, and the reference backend's float64 copy of each.
  expect(device.memory()).toEqual({ tensors: 0, liveBytes: 0, cachedBytes: 0, peakBytes: 240 });
});

test('`using` disposes at the end of its block', () => {
  {
    using tensor = device.zeros([1]);
    expect(tensor.device.memory().tensors).toBe(1);
  }
  expect(device.memory().tensors).toBe(0);
});

test('a disposed tensor refuses every use', () => {
  const x = device.zeros([1]);
  x.dispose();
  const uses = {
    'tensor.read: the tensor': () => x.read(),
    'tensor.write: the tensor': () => x.write([1]),
    'tensor.reshape: the tensor': () => x.reshape([1]),
    'tensor.to: the tensor': () => x.to(device),
    'scale: x': () => scale(x),
  };
  for (const [subject, use] of Object.entries(uses)) {
    expect(use).toThrow(new OpError('DISPOSED', `${subject} has been disposed`));
  }
});

test('a closed device refuses every use but close and dispose', async () => {
  const x = device.zeros([1]);
  await Promise.all([device.close(), device.close()]);
  for (const method of ['tensor', 'zeros', 'register', 'scope', 'idle'] as const) {
    const use = () => Reflect.apply(device[method], device, []);
    expect(use).toThrow(new OpError('DISPOSED', `device.${method}: the device is closed`));
  }
  expect(() => scale(x)).toThrow(new OpError('DISPOSED', 'scale: x is on a closed device'));
  x.dispose();
  expect(device.memory().tensors).toBe(0);
});

test('a scope keeps older tensors, and those returned inside arrays and plain objects', async () => {
  const x = device.tensor([1], [1]);
  const result = device.scope(() => {
    const nested = { list: [scale(scale(x, { factor: 2 }), { factor: 3 })], self: {} };
    nested.self = nested;
    return nested;
  });
  expect(device.memory().tensors).toBe(2);
  expect([...(await x.read()), ...(await result.list[0].read())]).toEqual([1, 6]);
});

test('a scope keeps the properties of a returned function, but cannot see its closure', () => {
  const kept = device.scope(() => {
    const hidden = device.zeros([1]);
    return Object.assign(() => hidden, { shown: device.zeros([2]) });
  });
  expect(device.memory()).toMatchObject({ tensors: 1, liveBytes: 8 });
  kept.shown.dispose();
});

test('a scope does not look inside class instances', () => {
  class Holder {
    tensor = device.zeros([1]);
  }
  device.scope(() => new Holder());
  expect(device.memory().tensors).toBe(0);
});

test('a returned reshape keeps its storage', async () => {
  const view = device.scope(() => device.tensor([1, 2], [2]).reshape([2, 1]));
  expect(device.memory()).toMatchObject({ tensors: 1, liveBytes: 8 });
  expect([...(await view.read())]).toEqual([1, 2]);
});

test('what an inner scope returns belongs to the outer one', () => {
  const inside = device.scope(() => {
    device.scope(() => device.zeros([1]));
    return device.memory().tensors;
  });
  expect([inside, device.memory().tensors]).toEqual([1, 0]);
});

test('a throw disposes everything and ends the scope', () => {
  const body = () => {
    device.zeros([1]);
    throw new RangeError('mine');
  };
  expect(() => device.scope(body)).toThrow(new RangeError('mine'));
  expect(device.memory().tensors).toBe(0);
});

test('a scope refuses a promise, and anything but a function', () => {
  const message = 'device.scope: body returns a promise; return the tensors, and await outside the scope';
  // @ts-expect-error the type refuses it too
  expect(() => device.scope(async () => device.zeros([1]))).toThrow(new OpError('INVALID_ARGUMENT', message));
  expect(device.memory().tensors).toBe(0);
  expect(() => device.scope(3 as never)).toThrow(
    new OpError('INVALID_ARGUMENT', 'device.scope: body must be a function, got 3'),
  );
});
