import { readdirSync, readFileSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

// The page's scripts are joined into one, so each may use what the others declare.
const folder = "report/html/assets";
const shared = readdirSync(folder)
  .filter((name) => name.endsWith(".js"))
  .flatMap((name) => [
    ...readFileSync(`${folder}/${name}`, "utf8").matchAll(/^(?:function|class|const|let) (\w+)/gm),
  ])
  .map(([, name]) => [name, "readonly"]);

export default [
  js.configs.recommended,
  {
    languageOptions: {
      sourceType: "script",
      globals: { ...globals.browser, ...Object.fromEntries(shared) },
    },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
      "no-var": "error",
      "prefer-const": "error",
      // Names from a trace must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
