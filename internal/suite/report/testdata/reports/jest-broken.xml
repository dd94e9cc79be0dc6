<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="0" failures="0" errors="1" time="0.735">
  <testsuite name="jest/clip.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="jest/clip.test.js" time="0">
      <error>  ● Test suite failed to run

    Jest encountered an unexpected token

    Jest failed to parse a file. This happens e.g. when your code or its dependencies use non-standard JavaScript syntax, or when Jest is not configured to support such syntax.

    Out of the box Jest supports Babel, which will be used to transform your files into valid JS based on your Babel configuration.

    By default &quot;node_modules&quot; folder is ignored by transformers.

    Here&apos;s what you can do:
     • If you are trying to use TypeScript, see https://jestjs.io/docs/getting-started#using-typescript
     • To have some of your &quot;node_modules&quot; files transformed, you can specify a custom &quot;transformIgnorePatterns&quot; in your config.
     • If you need a custom transformation, specify a &quot;transform&quot; option in your config.
     • If you simply want to mock your non-JS modules (e.g. binary assets) you can stub them out with the &quot;moduleNameMapper&quot; config option.

    You&apos;ll find more details and examples of these config options in the docs:
    https://jestjs.io/docs/configuration
    For information about custom transformations, see:
    https://jestjs.io/docs/code-transformation

    Details:

    SyntaxError: /home/dev/node/jest/clip.js: Unexpected token (16:0)

      14 | module.exports = { clip, words };
      15 | function broken( {
    &gt; 16 |
         | ^

      1 | const assert = require(&quot;node:assert&quot;);
    &gt; 2 | const { clip, words } = require(&quot;./clip&quot;);
        |                         ^
      3 |
      4 | describe(&quot;clip&quot;, () =&gt; {
      5 |   test(&quot;several&quot;, () =&gt; {

      at constructor (node_modules/@babel/parser/src/parse-error.ts:96:45)
      at Parser.toParseError [as raise] (node_modules/@babel/parser/src/tokenizer/index.ts:1564:19)
      at Parser.raise [as unexpected] (node_modules/@babel/parser/src/tokenizer/index.ts:1604:16)
      at Parser.unexpected [as parsePropertyName] (node_modules/@babel/parser/src/parser/expression.ts:2556:18)
      at Parser.parsePropertyName [as parseBindingProperty] (node_modules/@babel/parser/src/parser/lval.ts:595:12)
      at Parser.parseBindingProperty [as parseObjectLike] (node_modules/@babel/parser/src/parser/expression.ts:2201:21)
      at Parser.parseObjectLike [as parseBindingAtom] (node_modules/@babel/parser/src/parser/lval.ts:489:21)
      at Parser.parseBindingAtom [as parseMaybeDefault] (node_modules/@babel/parser/src/parser/lval.ts:647:25)
      at Parser.parseMaybeDefault [as parseBindingElement] (node_modules/@babel/parser/src/parser/lval.ts:614:23)
      at Parser.parseBindingElement [as parseBindingList] (node_modules/@babel/parser/src/parser/lval.ts:559:24)
      at Parser.parseBindingList [as parseFunctionParams] (node_modules/@babel/parser/src/parser/statement.ts:1802:24)
      at Parser.parseFunctionParams [as parseFunction] (node_modules/@babel/parser/src/parser/statement.ts:1762:10)
      at Parser.parseFunction [as parseFunctionStatement] (node_modules/@babel/parser/src/parser/statement.ts:1143:17)
      at Parser.parseFunctionStatement [as parseStatementContent] (node_modules/@babel/parser/src/parser/statement.ts:565:21)
      at Parser.parseStatementContent [as parseStatementLike] (node_modules/@babel/parser/src/parser/statement.ts:522:17)
      at Parser.parseStatementLike [as parseModuleItem] (node_modules/@babel/parser/src/parser/statement.ts:459:17)
      at Parser.parseModuleItem [as parseBlockOrModuleBlockBody] (node_modules/@babel/parser/src/parser/statement.ts:1506:16)
      at Parser.parseBlockOrModuleBlockBody [as parseBlockBody] (node_modules/@babel/parser/src/parser/statement.ts:1480:10)
      at Parser.parseBlockBody [as parseProgram] (node_modules/@babel/parser/src/parser/statement.ts:241:10)
      at Parser.parseProgram [as parseTopLevel] (node_modules/@babel/parser/src/parser/statement.ts:215:25)
      at Parser.parseTopLevel [as parse] (node_modules/@babel/parser/src/parser/index.ts:83:25)
      at parse (node_modules/@babel/parser/src/index.ts:86:38)
      at parser (node_modules/@babel/core/src/parser/index.ts:29:19)
          at parser.next (&lt;anonymous&gt;)
      at normalizeFile (node_modules/@babel/core/src/transformation/normalize-file.ts:49:24)
          at normalizeFile.next (&lt;anonymous&gt;)
      at run (node_modules/@babel/core/src/transformation/index.ts:41:36)
          at run.next (&lt;anonymous&gt;)
      at transform (node_modules/@babel/core/src/transform.ts:29:20)
          at transform.next (&lt;anonymous&gt;)
      at evaluateSync (node_modules/gensync/index.js:251:28)
      at sync (node_modules/gensync/index.js:89:14)
      at fn (node_modules/@babel/core/src/errors/rewrite-stack-trace.ts:99:14)
      at transformSync (node_modules/@babel/core/src/transform.ts:66:52)
      at Object.require (jest/clip.test.js:2:25)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="jest/clip.test.js" time="0">
      <failure>{&quot;code&quot;:&quot;BABEL_PARSE_ERROR&quot;,&quot;reasonCode&quot;:&quot;UnexpectedToken&quot;,&quot;loc&quot;:{&quot;line&quot;:16,&quot;column&quot;:0,&quot;index&quot;:437},&quot;pos&quot;:437}</failure>
    </testcase>
  </testsuite>
</testsuites>