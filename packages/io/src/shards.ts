/** A checkpoint in several safetensors files, with the JSON index that Hugging Face's libraries write beside them. */
import { type Device, type DType, OpError, type Tensor } from '@visionops/core';
import { asCaller, parseOptions } from '@visionops/core/operator';
import { asAsyncCaller, checkDevice, quote, refuseArgument } from './arguments.js';
import { type Bytes, bytesOf, decodeLatin1, decodeUtf8, refuseFile, refuseFormat } from './file.js';
import { uploadSafetensors } from './safetensors.js';
import { isTextRecord, MAX_HEADER_BYTES } from './safetensors-header.js';
import { type LoadSafetensorsOptions, recordOf, select, selectionSchema } from './selection.js';

/** A folder's or a file's name with nothing that a path or a URL could take to leave the index's folder. */
const PLAIN_NAME = /^(?!\.\.)[\p{L}\p{M}\p{N}_.][\p{L}\p{M}\p{N}_ .,+=@()-]*$/u;

function parseJson(file: Uint8Array): unknown {
  try {
    // A longer file is more likely a shard, which would take seconds to decode.
    if (file.length <= MAX_HEADER_BYTES) return JSON.parse(decodeUtf8(file));
  } catch (error) {
    if (/^\s*\{\s*"|"weight_map"/.test(decodeLatin1(file.subarray(0, 1024))))
      refuseFile(`the index is truncated, or not JSON in UTF-8: ${quote(String(error))}`);
  }
  return refuseFormat(file, 'safetensors.index.json', `it is not JSON of at most ${MAX_HEADER_BYTES} bytes`);
}

/** Each tensor's name, and its shard's. */
function parseIndex(file: Uint8Array): { name: string; shard: string }[] {
  const { weight_map: shards } = Object(parseJson(file)) as Record<string, unknown>;
  if (!isTextRecord(shards))
    refuseFile(
      "the index must have a weight_map from tensors' names to files' names, as model.safetensors.index.json has",
    );
  return Object.entries(shards).map(([name, shard]) => {
    if (shard.split('/').every((part) => PLAIN_NAME.test(part))) return { name, shard };
    return refuseFile(
      `the shard of ${quote(name)} must be a plain name in the index's folder, got ${quote(shard)}`,
    );
  });
}

async function fetchShard(
  readShard: (name: string) => Bytes | PromiseLike<Bytes>,
  name: string,
): Promise<Bytes> {
  try {
    return await readShard(name);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new OpError('INVALID_ARGUMENT', `the shard ${quote(name)} could not be read: ${reason}`, { cause });
  }
}

/**
 * Copies the tensors of a sharded checkpoint to `device`. `index` is the contents of its `.safetensors.index.json`,
 * and `readShard` gives those of a file beside that. It is asked for one at a time, and only for those that are needed.
 * A load that fails leaves no tensor behind.
 */
export function loadShardedSafetensors<D extends DType = DType, Name extends string = string>(
  device: Device,
  index: Bytes,
  readShard: (name: string) => Bytes | PromiseLike<Bytes>,
  options?: LoadSafetensorsOptions<D, Name>,
): Promise<Record<NoInfer<Name>, Tensor<NoInfer<D>>>> {
  return asAsyncCaller('loadShardedSafetensors', async () => {
    checkDevice(device);
    if (typeof readShard !== 'function')
      refuseArgument('readShard', "a function of a file's name", readShard);
    const { only, ...settings } = parseOptions(selectionSchema, options);
    const chosen = select(
      parseIndex(bytesOf(index, 'index')),
      only,
      "the index's weight_map lists its tensors",
    );
    const namesByShard = new Map(chosen.map(({ shard }): [string, string[]] => [shard, []]));
    for (const { name, shard } of chosen) namesByShard.get(shard)?.push(name);

    const tensors: Record<string, Tensor> = recordOf([]);
    try {
      for (const [shard, names] of namesByShard) {
        const bytes = await fetchShard(readShard, shard);
        const load = (): Record<string, Tensor> => uploadSafetensors(device, bytesOf(bytes), names, settings);
        Object.assign(tensors, asCaller(`shard ${quote(shard)}`, load));
      }
    } catch (error) {
      for (const tensor of Object.values(tensors)) tensor.dispose();
      throw error;
    }
    return tensors;
  }) as Promise<Record<Name, Tensor<D>>>;
}
