// Lays panels out in a grid and renders them, with their labels, as one PNG.
import sharp, { type OverlayOptions } from 'sharp';
import { type Box, CHANNELS, type Image, type Size } from './image.js';
import { drawing, rectangle, shorten, type TextStyle, text, widthOf } from './svg.js';

/** A box to draw, in the pixels of its tile's image. */
export interface Outline {
  readonly box: Box;
  readonly colour: string;
}

export interface Tile {
  readonly image: Image;
  readonly tag?: string;
  readonly outlines?: readonly Outline[];
}

export interface Panel {
  readonly title: string;
  readonly note: string;
  readonly caption: string;
  readonly rows: readonly (readonly Tile[])[];
}

export interface Picture {
  /** Shown beside the project's name. */
  readonly subtitle: string;
  readonly credit: string;
  readonly panels: readonly Panel[];
}

type PlacedTile = Tile & { readonly place: Box };

/** The room for a panel's tiles. */
export const PANEL: Size = { width: 452, height: 300 };

const COLUMNS = 3;
const MARGIN = 24;
const TILE_GAP = 6;
const HEADER = 64;
const FOOTER = 28;
const ABOVE_PANEL = 34;
const BELOW_PANEL = 44;
const ROW_HEIGHT = ABOVE_PANEL + PANEL.height + BELOW_PANEL;
const BACKGROUND = '#14171c';
const BRIGHT = '#f2f4f8';
const DIM = '#aab3c0';
const ACCENT = '#7ee2a8';
const CREDIT_STYLE = { size: 14, colour: DIM };
const TAG_STYLE = { size: 14, colour: BRIGHT };
const TAG_PADDING = 6;
const PANEL_STYLES = {
  title: { size: 20, colour: BRIGHT, bold: true },
  note: { size: 17, colour: ACCENT, alignRight: true },
  caption: { size: 15, colour: DIM },
};
/** The least room between a title and its note. */
const NOTE_GAP = 16;

type Label = keyof typeof PANEL_STYLES;

export async function renderPicture({ subtitle, credit, panels }: Picture): Promise<Buffer> {
  const width = MARGIN + COLUMNS * (PANEL.width + MARGIN);
  const height = HEADER + Math.ceil(panels.length / COLUMNS) * ROW_HEIGHT + FOOTER;
  const tiles = panels.flatMap((panel, i) => placeTiles(panel, panelArea(i)));
  const scale = Math.min(1, ...(await Promise.all(panels.map(scaleToFit))));
  const labels = [
    text('visionops', MARGIN, 46, { size: 30, colour: BRIGHT, bold: true }),
    text(subtitle, width - MARGIN, 46, { size: 18, colour: DIM, alignRight: true }),
    ...panels.flatMap((panel, i) => panelLabels(panel, panelArea(i), scale)),
    ...(await Promise.all(tiles.map(tileLabels))).flat(),
    text(await shorten(credit, width - 2 * MARGIN, CREDIT_STYLE), MARGIN, height - 16, CREDIT_STYLE),
  ];
  return sharp({ create: { width, height, channels: CHANNELS, background: BACKGROUND } })
    .composite([...(await Promise.all(tiles.map(tileLayer))), { input: drawing({ width, height }, labels) }])
    .removeAlpha()
    .png({ compressionLevel: 9, adaptiveFiltering: true })
    .toBuffer();
}

function panelArea(index: number): Box {
  const left = MARGIN + (index % COLUMNS) * (PANEL.width + MARGIN);
  return { ...PANEL, left, top: HEADER + Math.floor(index / COLUMNS) * ROW_HEIGHT + ABOVE_PANEL };
}

function placeTiles({ rows }: Panel, area: Box): PlacedTile[] {
  return rows.flatMap((tiles, row) => {
    const across = (area.width + TILE_GAP) / tiles.length;
    const down = (area.height + TILE_GAP) / rows.length;
    return tiles.map((tile, column) => {
      const corner = { left: area.left + column * across, top: area.top + row * down };
      const cell = { ...corner, width: across - TILE_GAP, height: down - TILE_GAP };
      return { ...tile, place: fitInside(cell, tile.image) };
    });
  });
}

/** The largest box with the proportions of `size` that is centred in `cell`. */
function fitInside(cell: Box, size: Size): Box {
  const scale = Math.min(cell.width / size.width, cell.height / size.height);
  const width = Math.max(1, Math.round(size.width * scale));
  const height = Math.max(1, Math.round(size.height * scale));
  const left = Math.round(cell.left + (cell.width - width) / 2);
  return { left, top: Math.round(cell.top + (cell.height - height) / 2), width, height };
}

async function tileLayer({ image, place }: PlacedTile): Promise<OverlayOptions> {
  const { left, top, width, height } = place;
  // Smooth magnification would hide what the operators did to each pixel.
  const kernel = width >= image.width ? 'nearest' : 'lanczos3';
  const raw = { width: image.width, height: image.height, channels: CHANNELS } as const;
  const input = await sharp(image.pixels, { raw }).resize({ width, height, fit: 'fill', kernel }).toBuffer();
  return { input, raw: { ...raw, width, height }, left, top };
}

/** The factor at which a panel's labels fill its width, in whichever font the machine has. */
async function scaleToFit(panel: Panel): Promise<number> {
  const measure = (label: Label): Promise<number> =>
    widthOf(panel[label], PANEL_STYLES[label], 2 * PANEL.width);
  const [title, note, caption] = await Promise.all([measure('title'), measure('note'), measure('caption')]);
  return Math.min((PANEL.width - NOTE_GAP) / (title + note), PANEL.width / caption);
}

function panelLabels(
  { title, note, caption }: Panel,
  { left, top, width, height }: Box,
  scale: number,
): string[] {
  const style = (label: Label): TextStyle => ({
    ...PANEL_STYLES[label],
    size: scale * PANEL_STYLES[label].size,
  });
  return [
    text(title, left, top - 10, style('title')),
    text(note, left + width, top - 10, style('note')),
    text(caption, left, top + height + 22, style('caption')),
  ];
}

async function tileLabels({ image, place, tag, outlines = [] }: PlacedTile): Promise<string[]> {
  const across = place.width / image.width;
  const down = place.height / image.height;
  const shapes = outlines.map(({ box, colour }) => {
    const corner = { left: place.left + box.left * across, top: place.top + box.top * down };
    const drawn = { ...corner, width: box.width * across, height: box.height * down };
    return rectangle(drawn, `fill="none" stroke="${colour}" stroke-width="2.5"`);
  });
  if (tag === undefined) return shapes;
  const width = (await widthOf(tag, TAG_STYLE, PANEL.width)) + 2 * TAG_PADDING;
  const plate = { left: place.left + 4, top: place.top + 4, width, height: 21 };
  return [
    ...shapes,
    rectangle(plate, `rx="3" fill="${BACKGROUND}" fill-opacity="0.8"`),
    text(tag, plate.left + TAG_PADDING, plate.top + 15, TAG_STYLE),
  ];
}
