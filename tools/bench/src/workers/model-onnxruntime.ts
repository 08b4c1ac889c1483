import { type HostTensor, mapValues } from '../host-tensor.js';
import { DESCRIPTION, ort, SESSION_OPTIONS } from './ort.js';
import { serveModel } from './serve-model.js';

await serveModel(DESCRIPTION, async (path) => {
  // Its errors are reported in the table, so its log stays quiet.
  const session = await ort.InferenceSession.create(path, { ...SESSION_OPTIONS, logSeverityLevel: 4 });
  return async (arrays) => {
    const feeds = mapValues(arrays, ({ dtype, data, shape }) => new ort.Tensor(dtype, data, shape));
    return mapValues(await session.run(feeds), ({ type, data, dims }): HostTensor => {
      // It gives a Float16Array where Node has one.
      const values = type === 'float16' ? new Uint16Array(data.buffer, data.byteOffset, data.length) : data;
      return { data: values, shape: dims, dtype: type };
    });
  };
});
