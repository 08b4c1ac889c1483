import type { FloatDType, Tensor } from '@visionops/core';
import {
  expectDType,
  FLOAT_DTYPES,
  formatShape,
  type Image,
  imageOf,
  parseOptions,
  refuseShape,
} from '@visionops/core/operator';
import { asAsyncCaller, checkTensor } from '../arguments.js';
import { withMemory } from '../elements.js';
import { FORMAT_BY_COUNT, type PixelFormat, turnsGrey } from './formats.js';
import { packOnHost } from './host.js';
import { type Conversion, constantsOn, runPack, tableOn } from './lower.js';
import { type ChannelConstants, constantsOf, type PixelOptions, pixelSchema } from './options.js';
import { isResampled, placementOf } from './placement.js';
import { filterOf } from './resize.js';
import type { Pixels } from './sources.js';
import { firstThatRuns, type Strategy } from './strategies.js';
import { thresholdTable } from './tables.js';

function channelsOf(tensor: Tensor, x: Image, stated: PixelFormat | undefined): PixelFormat {
  const channels = stated ?? FORMAT_BY_COUNT[x.channels];
  if (channels?.length === x.channels) return channels;
  const expected = channels ? `${channels.length} channels (${channels})` : '1 to 4 channels';
  return refuseShape(
    `tensor must have ${expected}, got ${x.channels} in ${x.layout} ${formatShape(tensor.shape)}`,
  );
}

/** The NHWC bytes. */
function packOnDevice(
  x: Tensor,
  conversion: Conversion,
  constants: ChannelConstants,
  strategy: Strategy,
): Tensor<'uint8'> {
  const { device } = x;
  return device.scope(() => {
    const inputs = {
      x,
      constants: constantsOn(device, constants, strategy === 'float64'),
      ...(strategy === 'table' && { table: tableOn(device, thresholdTable(constants), 'float32') }),
    };
    return runPack(device, inputs, conversion) as Tensor<'uint8'>;
  });
}

/** Each image in an array of its own. It disposes of `bytes`. */
async function download(bytes: Tensor<'uint8'>): Promise<Uint8ClampedArray<ArrayBuffer>[]> {
  const [batch] = bytes.shape;
  const all = new Uint8ClampedArray(
    (await bytes.read().finally(() => bytes.dispose())).buffer as ArrayBuffer,
  );
  if (batch === 1) return [all];
  const length = all.length / batch;
  return withMemory(() => Array.from({ length: batch }, (_, n) => all.slice(n * length, (n + 1) * length)));
}

/**
 * The images of a 4-D tensor, as of this call; by default RGBA, ready for `new ImageData(data, width, height)`.
 * The device clamps the values and rounds them to the nearest byte, and NaN is 0.
 */
export function toPixels(
  tensor: Tensor<FloatDType>,
  options?: PixelOptions,
): Promise<Pixels<Uint8ClampedArray<ArrayBuffer>>[]> {
  return asAsyncCaller('toPixels', async () => {
    checkTensor('tensor', tensor);
    expectDType('tensor', tensor, FLOAT_DTYPES);
    const settings = parseOptions(pixelSchema, options);
    const { layout, format = 'RGBA' } = settings;
    const x = imageOf('tensor', tensor, layout);
    const channels = channelsOf(tensor, x, settings.channels);
    if (x.width * x.height === 0) refuseShape(`an image must have a pixel, got ${x.width} x ${x.height}`);
    const constants = constantsOf(settings, channels);
    const placement = placementOf(x, settings);
    const conversion = { layout, channels, format, placement, filter: filterOf(settings) };

    const exact: Strategy[] = turnsGrey(channels, format) ? ['float64'] : ['float64', 'table'];
    const strategies: Strategy[] = [...exact, isResampled(placement) ? 'float32' : 'host'];
    const images = await firstThatRuns(tensor.device, `toPixels ${tensor.dtype}`, strategies, (strategy) =>
      strategy === 'host'
        ? packOnHost(tensor, x, conversion, constants)
        : download(packOnDevice(tensor, conversion, constants, strategy)),
    );
    return images.map((data) => ({ data, width: placement.columns.size, height: placement.rows.size }));
  });
}
