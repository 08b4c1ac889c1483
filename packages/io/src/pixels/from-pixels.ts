import type { Device, FloatDType, Tensor } from '@visionops/core';
import { asCaller, checkSize, image, parseOptions, refuseShape, shapeOf } from '@visionops/core/operator';
import { checkDevice } from '../arguments.js';
import type { BrowserImage } from './browser.js';
import { type PixelFormat, turnsGrey } from './formats.js';
import { unpackOnHost } from './host.js';
import { constantsOn, runJoin, runUnpack, tableOn } from './lower.js';
import {
  type ChannelConstants,
  constantsOf,
  type FromPixelsOptions,
  type FromPixelsSettings,
  fromPixelsSchema,
} from './options.js';
import { isResampled, placementOf } from './placement.js';
import { type Filter, filterOf } from './resize.js';
import { type Bitmap, checkSource, isBitmap, type Pixels, runsOf, type Source, upload } from './sources.js';
import { firstThatRuns, type Strategy } from './strategies.js';
import { valueTable } from './tables.js';

interface Settings extends FromPixelsSettings {
  readonly channels: PixelFormat;
  readonly dtype: FloatDType;
  readonly filter: Filter;
}

function checkBatch(sources: readonly Source[], settings: Settings): void {
  if (sources.length === 0) refuseShape('images must hold at least one image');
  const [{ width, height }] = sources;
  const odd = sources.find((other) => other.width !== width || other.height !== height);
  if (odd && !settings.size && !settings.crop)
    refuseShape(`images must all be ${width} x ${height}, got one of ${odd.width} x ${odd.height}`);
  const { rows, columns } = placementOf(sources[0], settings);
  const size = {
    batch: sources.length,
    channels: settings.channels.length,
    height: rows.size,
    width: columns.size,
  };
  checkSize('the tensor', shapeOf(image(size, settings.layout)));
}

/** The strategies that can convert the images, the best first. */
function strategiesFor(sources: readonly Source[], settings: Settings): Strategy[] {
  const { channels, dtype } = settings;
  if (sources.some((source) => isResampled(placementOf(source, settings))))
    return dtype === 'float64' ? ['widened'] : ['float32', 'widened'];
  const exact: Strategy[] = sources.some(({ format }) => turnsGrey(format, channels))
    ? ['float64']
    : ['table', 'float64'];
  return [...exact, sources.every(isBitmap) ? 'host' : 'float32'];
}

function unpackRun(
  device: Device,
  run: readonly Source[],
  settings: Settings,
  constants: ChannelConstants,
  strategy: Strategy,
): Tensor {
  const { layout, channels, dtype, filter } = settings;
  const [{ format }] = run;
  const { x, placement } = upload(device, run, placementOf(run[0], settings), filter);
  const inputs = {
    x,
    constants: constantsOn(device, constants, strategy === 'float64' || dtype === 'float64'),
    ...(strategy === 'table' && { table: tableOn(device, valueTable(constants), dtype) }),
  };
  const how = { isPillow: settings.like === 'pillow', widens: strategy === 'widened' };
  return runUnpack(device, inputs, { layout, channels, format, placement, filter, dtype, ...how });
}

/**
 * A 4-D tensor of one image, or of several. Only their bytes are uploaded: the device crops, resizes and normalises
 * them. Alpha is dropped unless `channels` has it.
 */
export function fromPixels<D extends FloatDType = 'float32'>(
  device: Device,
  images: Pixels | BrowserImage | readonly (Pixels | BrowserImage)[],
  options?: FromPixelsOptions<D>,
): Tensor<NoInfer<D>> {
  return asCaller('fromPixels', () => {
    checkDevice(device);
    const { channels = 'RGB', dtype = 'float32', ...others } = parseOptions(fromPixelsSchema, options);
    const settings = { ...others, channels, dtype, filter: filterOf(others, others.like === 'pillow') };
    const constants = constantsOf(settings, channels);
    const sources = [images].flat().map((each) => checkSource(each, settings.format));
    checkBatch(sources, settings);

    return firstThatRuns(device, `fromPixels ${dtype}`, strategiesFor(sources, settings), (strategy) => {
      if (strategy === 'host') return unpackOnHost(device, sources as Bitmap[], settings, constants);
      return device.scope(() => {
        const parts = runsOf(sources).map((run) =>
          device.scope(() => unpackRun(device, run, settings, constants, strategy)),
        );
        return parts.length === 1 ? parts[0] : runJoin(device, { parts }, undefined);
      });
    }) as Tensor<D>;
  });
}
