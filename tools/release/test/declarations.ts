/** Reads from the built .d.ts files what an entry point exports, and every declaration that those lead to. */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseSync, Visitor } from 'vite';

interface Declaration {
  /** With no comments, so that rewording one is no change. */
  readonly text: string;
  /** The names that it refers to. */
  readonly uses: readonly string[];
}

interface Module {
  readonly exported: string[];
  /** An overloaded function has several declarations. */
  readonly declared: Map<string, Declaration[]>;
  /** What it imports or exports again. */
  readonly borrowed: Map<string, { from: string; name: string }>;
}

function declarationFile(importer: string, specifier: string): string {
  return join(dirname(importer), specifier.replace(/\.js$/, '.d.ts'));
}

function readModule(file: string): Module {
  const source = readFileSync(file, 'utf8');
  const { program, errors } = parseSync(file, source);
  if (errors.length > 0) throw new Error(`${file}: ${errors[0].message}`);

  const references: { name: string; start: number }[] = [];
  const unsupported = ({ type }) => {
    throw new Error(`${file}: the snapshot cannot follow a ${type}; name what is imported or exported`);
  };
  new Visitor({
    TSTypeReference: ({ typeName }) => references.push(typeName),
    TSTypeQuery: ({ exprName }) => references.push(exprName),
    TSInterfaceHeritage: ({ expression }) => references.push(expression),
    ClassDeclaration: ({ superClass }) => superClass && references.push(superClass),
    ExportAllDeclaration: (node) =>
      (node.exported || !node.source.value.startsWith('.')) && unsupported(node),
    ExportDefaultDeclaration: unsupported,
    ImportNamespaceSpecifier: unsupported,
    TSImportType: unsupported,
  }).visit(program);

  const { exported, declared, borrowed }: Module = { exported: [], declared: new Map(), borrowed: new Map() };
  for (const statement of program.body) {
    if (statement.type === 'ExportAllDeclaration') {
      const from = statement.source.value;
      for (const name of readModule(declarationFile(file, from)).exported) {
        exported.push(name);
        borrowed.set(name, { from, name });
      }
    }
    const isExport = statement.type === 'ExportNamedDeclaration';
    for (const specifier of statement.specifiers ?? []) {
      const [own, theirs] = isExport
        ? [specifier.exported, specifier.local]
        : [specifier.local, specifier.imported];
      if (isExport) exported.push(own.name);
      if (statement.source) borrowed.set(own.name, { from: statement.source.value, name: theirs.name });
    }
    const node = statement.declaration ?? statement;
    const text = source.slice(node.start, node.end).replace(/\s*\/\*\*.*?\*\//gs, '');
    const uses = references
      .filter(({ start }) => start >= node.start && start < node.end)
      .map(({ name }) => name);
    for (const { id } of node.declarations ?? (node.id ? [node] : [])) {
      if (isExport) exported.push(id.name);
      declared.set(id.name, [...(declared.get(id.name) ?? []), { text, uses }]);
    }
  }
  return { exported, declared, borrowed };
}

/** The names that a .d.ts file exports, and the text of what it takes to declare them, in no order. */
export function surfaceOf(entry: string): { names: string[]; declarations: string[] } {
  const modules = new Map<string, Module>();
  const seen = new Set<string>();
  const declarations: string[] = [];

  function follow(file: string, name: string): void {
    if (seen.has(`${file} ${name}`)) return;
    seen.add(`${file} ${name}`);
    const module = modules.get(file) ?? readModule(file);
    modules.set(file, module);

    const origin = module.borrowed.get(name);
    if (origin?.from.startsWith('.')) follow(declarationFile(file, origin.from), origin.name);
    else if (origin)
      declarations.push(
        `import { ${origin.name}${origin.name === name ? '' : ` as ${name}`} } from '${origin.from}';`,
      );

    const own = module.declared.get(name) ?? [];
    // Overloads stay together, since their order matters.
    if (own.length > 0) declarations.push(own.map(({ text }) => text).join('\n'));
    for (const used of own.flatMap(({ uses }) => uses)) follow(file, used);
  }

  const names = readModule(entry).exported;
  for (const name of names) follow(entry, name);
  return { names, declarations };
}
