/** `gemm@2`: a matrix product of floats, whose result passes through an expression before it is rounded. */
import { floatEvaluator } from '../expression/floats.js';
import type { Program } from '../expression/program.js';
import { GEMM } from './gemm.js';
import type { Primitive } from './graph.js';
import { forEachElement, stridedSpecs } from './walk.js';

/** The tensors are `gemm@1`'s and an optional `residual` of y's shape. Their sum is the program's operand 0. */
export interface FusedGemmParams {
  readonly epilogue: {
    readonly program: Program;
    /** The names of the inputs that are its further operands. Each is whole, with one value or one for each column. */
    readonly operands: readonly string[];
  };
}

export const FUSED_GEMM: Primitive<FusedGemmParams, FusedGemmParams> = {
  id: 'gemm@2',
  paramsOf: (params) => params,
  reference({ epilogue: { program, operands } }, inputs, outputs, specs) {
    GEMM.reference({}, inputs, outputs, specs);
    const evaluate = floatEvaluator(program);
    const y = outputs.y as Float64Array;
    const to = stridedSpecs(specs.outputs).y;
    const { residual = to } = stridedSpecs(specs.inputs);
    forEachElement(to.shape, [to, residual], ([place, added], index) => {
      if (inputs.residual) y[place] += (inputs.residual as Float64Array)[added];
      y[place] = evaluate((position) => {
        const values = inputs[operands[program.code[position].value - 1]] as Float64Array | undefined;
        return values ? values[index[index.length - 1] % values.length] : y[place];
      });
    });
  },
};
