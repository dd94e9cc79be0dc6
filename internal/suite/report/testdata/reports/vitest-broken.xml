<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="1" failures="1" errors="0" time="0">
    <testsuite name="vitest/clip.test.ts" timestamp="2027-01-02T14:15:44.586Z" hostname="host" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="vitest/clip.test.ts" name="vitest/clip.test.ts" time="0">
            <failure message="Transform failed with 1 error:
/home/dev/node/vitest/clip.ts:12:0: ERROR: Expected identifier but found end of file" type="Error">
Error: Transform failed with 1 error:
/home/dev/node/vitest/clip.ts:12:0: ERROR: Expected identifier but found end of file
  Plugin: vite:esbuild
  File: /home/dev/node/vitest/clip.ts:12:0
  
  Expected identifier but found end of file
  10 |  }
  11 |  function broken( {
  12 |  
     |  ^
  
 ❯ failureErrorWithLog node_modules/esbuild/lib/main.js:1752:15
 ❯ node_modules/esbuild/lib/main.js:1019:50
 ❯ responseCallbacks.&lt;computed&gt; node_modules/esbuild/lib/main.js:886:9
 ❯ handleIncomingPacket node_modules/esbuild/lib/main.js:941:12
 ❯ Socket.readFromStdout node_modules/esbuild/lib/main.js:864:7
            </failure>
        </testcase>
    </testsuite>
</testsuites>
