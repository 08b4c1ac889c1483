/** A .npz file is a zip archive of .npy files. */
import type { Device, DType, Tensor } from '@visionops/core';
import { asCaller, parseOptions } from '@visionops/core/operator';
import { asAsyncCaller, checkDevice, quote } from './arguments.js';
import { type Bytes, bytesOf, decodeLatin1, refuseFormat } from './file.js';
import { uploadNpy } from './npy.js';
import { type LoadSafetensorsOptions, recordOf, select, selectionSchema } from './selection.js';
import { openZip } from './zip.js';

/** The Finder zips a file's attributes beside it, under its own ending. */
const ARRAY_PATH = /^(?!__MACOSX\/)(.*)\.npy$/s;

/** Copies the arrays of a NumPy .npz file, compressed or not, to `device`. A load that fails leaves no tensor behind. */
export function loadNpz<D extends DType = DType, Name extends string = string>(
  device: Device,
  bytes: Bytes,
  options?: LoadSafetensorsOptions<D, Name>,
): Promise<Record<NoInfer<Name>, Tensor<NoInfer<D>>>> {
  return asAsyncCaller('loadNpz', async () => {
    checkDevice(device);
    const { only, ...settings } = parseOptions(selectionSchema, options);
    const file = bytesOf(bytes);
    if (decodeLatin1(file.subarray(0, 2)) !== 'PK') refuseFormat(file, '.npz', 'it is no zip archive');
    const archive = await openZip(file);
    const arrays = archive.paths.flatMap((path) => {
      const name = ARRAY_PATH.exec(path)?.[1];
      return name === undefined ? [] : [{ name, path }];
    });
    if (arrays.length === 0 && archive.paths.length > 0) refuseFormat(file, '.npz', 'it holds no .npy file');

    const chosen = select(arrays, only, `none of its ${arrays.length} names is like it`);
    const members = archive.unpack(chosen.map(({ path }) => path));
    const load = (name: string, path: string): Tensor =>
      asCaller(`array ${quote(name)}`, () => uploadNpy(device, members[path], settings));
    return device.scope(() => recordOf(chosen.map(({ name, path }) => [name, load(name, path)])));
  }) as Promise<Record<Name, Tensor<D>>>;
}
