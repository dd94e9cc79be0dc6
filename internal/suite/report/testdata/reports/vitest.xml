<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="14" failures="10" errors="0" time="0.036569319">
    <testsuite name="vitest/clip.test.ts" timestamp="2027-01-02T14:15:39.987Z" hostname="host" tests="14" failures="10" errors="0" skipped="1" time="0.036569319">
        <testcase classname="vitest/clip.test.ts" name="clip &gt; several" time="0.010752924">
            <failure message="expected &apos;ab&apos; to be &apos;AB&apos; // Object.is equality" type="AssertionError">
AssertionError: expected &apos;ab&apos; to be &apos;AB&apos; // Object.is equality

Expected: &quot;AB&quot;
Received: &quot;ab&quot;

 ❯ vitest/clip.test.ts:7:28
            </failure>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; cuts &quot;hello&quot; to 2" time="0.000188611">
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; cuts &quot;a b&quot; to 2" time="0.008534141">
            <failure message="expected &apos;a&apos; to be &apos;a &apos; // Object.is equality" type="AssertionError">
AssertionError: expected &apos;a&apos; to be &apos;a &apos; // Object.is equality

Expected: &quot;a &quot;
Received: &quot;a&quot;

 ❯ vitest/clip.test.ts:16:31
            </failure>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; cuts &quot;&quot; to 3" time="0.000441339">
            <failure message="Cannot read properties of undefined (reading &apos;toString&apos;)" type="TypeError">
TypeError: Cannot read properties of undefined (reading &apos;toString&apos;)
 ❯ clip vitest/clip.ts:4:25
 ❯ vitest/clip.test.ts:16:12
            </failure>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; keeps the case" time="0.000170405">
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; keeps the case" time="0.000393818">
            <failure message="expected &apos;t&apos; to deeply equal &apos;T&apos;" type="AssertionError">
AssertionError: expected &apos;t&apos; to deeply equal &apos;T&apos;

Expected: &quot;T&quot;
Received: &quot;t&quot;

 ❯ vitest/clip.test.ts:23:27
            </failure>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; loop" time="0.000387628">
            <failure message="expected &apos;tw&apos; to be &apos;Tw&apos; // Object.is equality" type="AssertionError">
AssertionError: expected &apos;tw&apos; to be &apos;Tw&apos; // Object.is equality

Expected: &quot;Tw&quot;
Received: &quot;tw&quot;

 ❯ vitest/clip.test.ts:28:29
            </failure>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; negative" time="0.000327799">
            <failure message="expected function to throw an error, but it didn&apos;t" type="AssertionError">
AssertionError: expected function to throw an error, but it didn&apos;t
 ❯ vitest/clip.test.ts:33:35
            </failure>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; long" time="0.005294154">
            <failure message="expected &apos;the quick brown fox jumps over the la…&apos; to be &apos;the quick brown fox jumps over the La…&apos; // Object.is equality" type="AssertionError">
AssertionError: expected &apos;the quick brown fox jumps over the la…&apos; to be &apos;the quick brown fox jumps over the La…&apos; // Object.is equality

Expected: &quot;the quick brown fox jumps over the Lazy dog and runs far away&quot;
Received: &quot;the quick brown fox jumps over the lazy dog and runs far away&quot;

 ❯ vitest/clip.test.ts:38:29
            </failure>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; node" time="0.005156709">
            <failure message="Expected values to be strictly equal:

&apos;n&apos; !== &apos;N&apos;
" type="AssertionError">
AssertionError: Expected values to be strictly equal:

&apos;n&apos; !== &apos;N&apos;


Expected: &quot;N&quot;
Received: &quot;n&quot;

 ❯ vitest/clip.test.ts:42:12
            </failure>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="clip &gt; skipped" time="0">
            <skipped/>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="passing &gt; several" time="0.000095522">
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="lists" time="0.001530055">
            <failure message="expected [ &apos;a&apos;, &apos;&apos;, &apos;b&apos; ] to deeply equal [ &apos;a&apos;, &apos;b&apos; ]" type="AssertionError">
AssertionError: expected [ &apos;a&apos;, &apos;&apos;, &apos;b&apos; ] to deeply equal [ &apos;a&apos;, &apos;b&apos; ]

- Expected
+ Received

  [
    &quot;a&quot;,
+   &quot;&quot;,
    &quot;b&quot;,
  ]

 ❯ vitest/clip.test.ts:57:25
            </failure>
        </testcase>
        <testcase classname="vitest/clip.test.ts" name="objects" time="0.00094485">
            <failure message="expected { all: [ &apos;a&apos;, &apos;&apos;, &apos;b&apos; ], n: 1 } to deeply equal { all: [ &apos;a&apos;, &apos;b&apos; ], n: 1 }" type="AssertionError">
AssertionError: expected { all: [ &apos;a&apos;, &apos;&apos;, &apos;b&apos; ], n: 1 } to deeply equal { all: [ &apos;a&apos;, &apos;b&apos; ], n: 1 }

- Expected
+ Received

  {
    &quot;all&quot;: [
      &quot;a&quot;,
+     &quot;&quot;,
      &quot;b&quot;,
    ],
    &quot;n&quot;: 1,
  }

 ❯ vitest/clip.test.ts:61:40
            </failure>
        </testcase>
    </testsuite>
</testsuites>
