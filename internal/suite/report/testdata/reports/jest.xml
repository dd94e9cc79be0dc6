<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="14" failures="10" errors="0" time="0.666">
  <testsuite name="clip" errors="0" failures="10" skipped="1" timestamp="2027-01-02T14:15:37" time="0.516" tests="14">
    <testcase classname="clip several" name="clip several" time="0.007">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: &quot;AB&quot;
Received: &quot;ab&quot;
    at Object.toBe (/home/dev/node/jest/clip.test.js:7:28)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="clip cuts &quot;hello&quot; to 2" name="clip cuts &quot;hello&quot; to 2" time="0.005">
    </testcase>
    <testcase classname="clip cuts &quot;a b&quot; to 2" name="clip cuts &quot;a b&quot; to 2" time="0">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: &quot;a &quot;
Received: &quot;a&quot;
    at toBe (/home/dev/node/jest/clip.test.js:16:31)
    at Object.&lt;anonymous&gt; (/home/dev/node/node_modules/jest-each/build/index.js:80:140)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="clip cuts &quot;&quot; to 3" name="clip cuts &quot;&quot; to 3" time="0">
      <failure>TypeError: Cannot read properties of undefined (reading &apos;toString&apos;)
    at toString (/home/dev/node/jest/clip.js:5:25)
    at clip (/home/dev/node/jest/clip.test.js:16:12)
    at Object.&lt;anonymous&gt; (/home/dev/node/node_modules/jest-each/build/index.js:80:140)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="clip keeps the case" name="clip keeps the case" time="0">
    </testcase>
    <testcase classname="clip keeps the case" name="clip keeps the case" time="0.01">
      <failure>Error: expect(received).toEqual(expected) // deep equality

Expected: &quot;T&quot;
Received: &quot;t&quot;
    at toEqual (/home/dev/node/jest/clip.test.js:23:27)
    at Object.&lt;anonymous&gt; (/home/dev/node/node_modules/jest-each/build/index.js:80:140)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="clip loop" name="clip loop" time="0">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: &quot;Tw&quot;
Received: &quot;tw&quot;
    at Object.toBe (/home/dev/node/jest/clip.test.js:28:29)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="clip negative" name="clip negative" time="0.003">
      <failure>Error: expect(received).toThrow(expected)

Expected constructor: RangeError

Received function did not throw
    at Object.toThrow (/home/dev/node/jest/clip.test.js:33:35)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="clip long" name="clip long" time="0.006">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: &quot;the quick brown fox jumps over the Lazy dog and runs far away&quot;
Received: &quot;the quick brown fox jumps over the lazy dog and runs far away&quot;
    at Object.toBe (/home/dev/node/jest/clip.test.js:38:29)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="clip node" name="clip node" time="0.013">
      <failure>assert.strictEqual(received, expected)

Expected value to strictly be equal to:
  &quot;N&quot;
Received:
  &quot;n&quot;

Difference:

- Expected
+ Received

- N
+ n
    at Object.strictEqual (/home/dev/node/jest/clip.test.js:42:12)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="clip skipped" name="clip skipped" time="0">
      <skipped/>
    </testcase>
    <testcase classname="passing several" name="passing several" time="0.001">
    </testcase>
    <testcase classname=" lists" name=" lists" time="0.001">
      <failure>Error: expect(received).toEqual(expected) // deep equality

- Expected  - 0
+ Received  + 1

  Array [
    &quot;a&quot;,
+   &quot;&quot;,
    &quot;b&quot;,
  ]
    at Object.toEqual (/home/dev/node/jest/clip.test.js:57:25)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" objects" name=" objects" time="0.029">
      <failure>Error: expect(received).toEqual(expected) // deep equality

- Expected  - 0
+ Received  + 1

  Object {
    &quot;all&quot;: Array [
      &quot;a&quot;,
+     &quot;&quot;,
      &quot;b&quot;,
    ],
    &quot;n&quot;: 1,
  }
    at Object.toEqual (/home/dev/node/jest/clip.test.js:61:40)
    at Promise.finally.completed (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/dev/node/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/dev/node/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/dev/node/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/dev/node/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
  </testsuite>
</testsuites>