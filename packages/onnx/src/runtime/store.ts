/** A model's stored tensors, on its device and, if they are small, on the host. */
import type { Device, Tensor } from '@visionops/core';
import { versionOf } from '@visionops/core/recording';
import { type ExternalData, readExternal } from '../file/external.js';
import type { TensorProto } from '../file/proto.js';
import { arrayOf, checkStored, detachAll, storedType, unlist, upload } from '../file/tensors.js';
import { type Graph, type Slot, storedSlotsIn } from '../graph/link.js';
import { MAX_SETTING } from '../limits.js';
import type { Turns, Work } from '../turns.js';
import { elementCount, HOST_ELEMENTS, type HostValue, isFloat, isOnHost, type Operand } from '../values.js';

/** The main graph's float initializers. Paddle2ONNX writes none, and keeps its weights in Constant nodes. */
function weightSlotsIn({ proto, slots }: Graph): Set<Slot> {
  const floats = slots.filter(({ stored, isUsed }) => stored && isUsed && isFloat(storedType(stored)));
  const initializers = new Set<TensorProto | undefined>(proto.initializers);
  const initialized = floats.filter(({ stored }) => initializers.has(stored));
  return new Set(initialized.length > 0 ? initialized : floats);
}

export class Store {
  values = new Map<Slot, Operand>();
  /** Rises when `values` changes. */
  revision = 0;
  readonly weights = new Map<Slot, Tensor>();
  readonly tensors = new Set<Tensor>();
  /** Constants that hold only zeros. */
  readonly zeros = new Set<Tensor>();
  /** The weights that have a copy on the host, and the version that it has. */
  readonly #copies = new Map<Slot, number>();

  async load(
    device: Device,
    graph: Graph,
    externalData: ExternalData | undefined,
    turns: Turns,
  ): Promise<void> {
    const slots = storedSlotsIn(graph);
    const protos = slots.map(({ stored }) => stored as TensorProto);
    for (const proto of protos) checkStored(proto);
    const external = await readExternal(protos, externalData);
    await turns.finish(this.#addAll(device, slots, external, weightSlotsIn(graph)));
    detachAll(graph.proto);
  }

  /** Whether a weight has been written since its copy on the host was made. */
  isStale(): boolean {
    for (const [slot, version] of this.#copies)
      if (versionOf(this.weights.get(slot) as Tensor) !== version) return true;
    return false;
  }

  /** Reads the small weights again. `values` is then another map, so that runs in flight keep theirs. */
  async refresh(): Promise<void> {
    const reads = [...this.#copies.keys()].map(async (slot) => {
      const twin = this.weights.get(slot) as Tensor;
      const version = versionOf(twin);
      return {
        slot,
        version,
        value: { dtype: twin.dtype, shape: twin.shape, twin, data: await twin.read() },
      };
    });
    const copies = await Promise.all(reads);
    this.values = new Map(this.values);
    this.revision++;
    for (const { slot, version, value } of copies) {
      this.values.set(slot, value);
      this.#copies.set(slot, version);
    }
  }

  /** `values`, with other tensors for some weights. Where a node needs a weight as a setting, it sees the model's. */
  overridden(weights: ReadonlyMap<Slot, Tensor>): Map<Slot, Operand> {
    const values = new Map(this.values);
    for (const [slot, twin] of weights) {
      const own = values.get(slot) as Operand;
      values.set(slot, isOnHost(own) ? { ...own, twin } : twin);
    }
    return values;
  }

  dispose(): void {
    for (const tensor of this.tensors) tensor.dispose();
  }

  *#addAll(
    device: Device,
    slots: readonly Slot[],
    external: ReadonlyMap<TensorProto, Uint8Array>,
    weightSlots: ReadonlySet<Slot>,
  ): Work {
    for (const slot of slots) {
      const proto = slot.stored as TensorProto;
      const raw = external.get(proto);
      if (raw) checkStored(proto, raw);
      yield* this.#add(device, slot, raw ?? proto.raw, weightSlots.has(slot));
      yield;
    }
  }

  *#add(device: Device, slot: Slot, raw: Uint8Array | undefined, isWeight: boolean): Work {
    const proto = slot.stored as TensorProto;
    const bytes = raw ?? (yield* unlist(proto));
    const dtype = storedType(proto);
    const count = elementCount(proto.dims);
    const isSmall = count <= (dtype === 'int64' ? MAX_SETTING : HOST_ELEMENTS);
    const copy: HostValue | undefined = isSmall
      ? { dtype, shape: proto.dims, data: arrayOf(dtype, bytes.slice()) }
      : undefined;
    // Scalars, shapes and axes seldom reach the device.
    if (copy && !isWeight && (count <= 1 || dtype === 'int64')) {
      this.values.set(slot, copy);
      return;
    }
    const tensor = yield* upload(device, proto, bytes);
    this.tensors.add(tensor);
    this.values.set(slot, copy ? { ...copy, twin: tensor } : tensor);
    if (isWeight) this.weights.set(slot, tensor);
    if (isWeight && copy) this.#copies.set(slot, versionOf(tensor));
    if (!isWeight && proto.dims.length > 2 && !bytes.some((byte) => byte !== 0)) this.zeros.add(tensor);
  }
}
