<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="13" skipped="1" tests="20" time="0.110" timestamp="2027-01-02T14:15:14.029128+00:00" hostname="host"><testcase classname="clip" name="clip.clip" time="0.005"><failure message="005 Return the first characters of a text.&#10;006 &#10;007     &gt;&gt;&gt; clip(&quot;doc&quot;, 2)&#10;008     'do'&#10;009     &gt;&gt;&gt; clip(&quot;DOC&quot;, 2)&#10;Expected:&#10;    'DO'&#10;Got:&#10;    'do'&#10;&#10;/home/dev/pytest/clip.py:9: DocTestFailure">005 Return the first characters of a text.
006 
007     &gt;&gt;&gt; clip("doc", 2)
008     'do'
009     &gt;&gt;&gt; clip("DOC", 2)
Expected:
    'DO'
Got:
    'do'

/home/dev/pytest/clip.py:9: DocTestFailure</failure></testcase><testcase classname="tests.test_clip" name="test_several" time="0.000"><failure message="AssertionError: assert 'ab' == 'AB'&#10;  &#10;  - AB&#10;  + ab">def test_several():
        assert clip("abc", 2) == "ab"
&gt;       assert clip("ABC", 2) == "AB"
E       AssertionError: assert 'ab' == 'AB'
E         
E         - AB
E         + ab

tests/test_clip.py:9: AssertionError</failure></testcase><testcase classname="tests.test_clip" name="test_rows[hello-2-he]" time="0.000" /><testcase classname="tests.test_clip" name="test_rows[a b-2-a ]" time="0.000"><failure message="AssertionError: assert 'a' == 'a '&#10;  &#10;  - a &#10;  + a">text = 'a b', width = 2, want = 'a '

    @pytest.mark.parametrize(
        "text,width,want",
        [
            ("hello", 2, "he"),
            ("a b", 2, "a "),
            ("", 3, ""),
            pytest.param("Tom", 1, "T", id="capital"),
            ("École", 1, "É"),
        ],
    )
    def test_rows(text, width, want):
&gt;       assert clip(text, width) == want
E       AssertionError: assert 'a' == 'a '
E         
E         - a 
E         + a

tests/test_clip.py:24: AssertionError</failure></testcase><testcase classname="tests.test_clip" name="test_rows[-3-]" time="0.000"><failure message="IndexError: string index out of range">text = '', width = 3, want = ''

    @pytest.mark.parametrize(
        "text,width,want",
        [
            ("hello", 2, "he"),
            ("a b", 2, "a "),
            ("", 3, ""),
            pytest.param("Tom", 1, "T", id="capital"),
            ("École", 1, "É"),
        ],
    )
    def test_rows(text, width, want):
&gt;       assert clip(text, width) == want
               ^^^^^^^^^^^^^^^^^

tests/test_clip.py:24: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

text = '', width = 3

    def clip(text: str, width: int) -&gt; str:
        """Return the first characters of a text.
    
        &gt;&gt;&gt; clip("doc", 2)
        'do'
        &gt;&gt;&gt; clip("DOC", 2)
        'DO'
        """
&gt;       first = text[0]
                ^^^^^^^
E       IndexError: string index out of range

clip.py:12: IndexError</failure></testcase><testcase classname="tests.test_clip" name="test_rows[capital]" time="0.000"><failure message="AssertionError: assert 't' == 'T'&#10;  &#10;  - T&#10;  + t">text = 'Tom', width = 1, want = 'T'

    @pytest.mark.parametrize(
        "text,width,want",
        [
            ("hello", 2, "he"),
            ("a b", 2, "a "),
            ("", 3, ""),
            pytest.param("Tom", 1, "T", id="capital"),
            ("École", 1, "É"),
        ],
    )
    def test_rows(text, width, want):
&gt;       assert clip(text, width) == want
E       AssertionError: assert 't' == 'T'
E         
E         - T
E         + t

tests/test_clip.py:24: AssertionError</failure></testcase><testcase classname="tests.test_clip" name="test_rows[\xc9cole-1-\xc9]" time="0.001"><failure message="AssertionError: assert 'é' == 'É'&#10;  &#10;  - É&#10;  + é">text = 'École', width = 1, want = 'É'

    @pytest.mark.parametrize(
        "text,width,want",
        [
            ("hello", 2, "he"),
            ("a b", 2, "a "),
            ("", 3, ""),
            pytest.param("Tom", 1, "T", id="capital"),
            ("École", 1, "É"),
        ],
    )
    def test_rows(text, width, want):
&gt;       assert clip(text, width) == want
E       AssertionError: assert 'é' == 'É'
E         
E         - É
E         + é

tests/test_clip.py:24: AssertionError</failure></testcase><testcase classname="tests.test_clip" name="test_lists[a b-want0]" time="0.000" /><testcase classname="tests.test_clip" name="test_lists[a  b-want1]" time="0.000"><failure message="AssertionError: assert ['a', '', 'b'] == ['a', 'b']&#10;  &#10;  At index 1 diff: '' != 'b'&#10;  Left contains one more item: 'b'&#10;  Use -v to get more diff">text = 'a  b', want = ['a', 'b']

    @pytest.mark.parametrize("text,want", [("a b", ["a", "b"]), ("a  b", ["a", "b"])])
    def test_lists(text, want):
&gt;       assert words(text) == want
E       AssertionError: assert ['a', '', 'b'] == ['a', 'b']
E         
E         At index 1 diff: '' != 'b'
E         Left contains one more item: 'b'
E         Use -v to get more diff

tests/test_clip.py:29: AssertionError</failure></testcase><testcase classname="tests.test_clip" name="test_loop" time="0.000"><failure message="AssertionError: assert 'tw' == 'Tw'&#10;  &#10;  - Tw&#10;  + tw">def test_loop():
        for text, want in [("one", "on"), ("Two", "Tw"), ("Six", "Si")]:
&gt;           assert clip(text, 2) == want
E           AssertionError: assert 'tw' == 'Tw'
E             
E             - Tw
E             + tw

tests/test_clip.py:34: AssertionError</failure></testcase><testcase classname="tests.test_clip" name="test_negative" time="0.000"><failure message="Failed: DID NOT RAISE ValueError">def test_negative():
&gt;       with pytest.raises(ValueError):
E       Failed: DID NOT RAISE ValueError

tests/test_clip.py:38: Failed</failure></testcase><testcase classname="tests.test_clip" name="test_reversed" time="0.000"><failure message="AssertionError: assert '&lt;A&amp;' == '&lt;a&amp;'&#10;  &#10;  - &lt;a&amp;&#10;  + &lt;A&amp;">def test_reversed():
&gt;       assert "&lt;A&amp;" == clip("&lt;A&amp;B&gt;", 3)
E       AssertionError: assert '&lt;A&amp;' == '&lt;a&amp;'
E         
E         - &lt;a&amp;
E         + &lt;A&amp;

tests/test_clip.py:43: AssertionError</failure></testcase><testcase classname="tests.test_clip" name="test_long" time="0.000"><failure message="AssertionError: assert 'the quick br...runs far away' == 'the quick br...runs far away'&#10;  &#10;  - the quick brown fox jumps over the Lazy dog and runs far away&#10;  ?                                    ^&#10;  + the quick brown fox jumps over the lazy dog and runs far away&#10;  ?                                    ^">def test_long():
        text = "the quick brown fox jumps over the Lazy dog and runs far away"
&gt;       assert clip(text, 100) == text
E       AssertionError: assert 'the quick br...runs far away' == 'the quick br...runs far away'
E         
E         - the quick brown fox jumps over the Lazy dog and runs far away
E         ?                                    ^
E         + the quick brown fox jumps over the lazy dog and runs far away
E         ?                                    ^

tests/test_clip.py:48: AssertionError</failure></testcase><testcase classname="tests.test_clip" name="test_skipped" time="0.000"><skipped type="pytest.skip" message="not yet">/home/dev/pytest/tests/test_clip.py:51: not yet</skipped></testcase><testcase classname="tests.test_clip.TestPassing" name="test_several" time="0.000" /><testcase classname="tests.test_clip.ClipCase" name="test_equal" time="0.000"><failure message="AssertionError: 'u' != 'U'&#10;- u&#10;+ U">self = &lt;test_clip.ClipCase testMethod=test_equal&gt;

    def test_equal(self):
        self.assertEqual(clip("unit", 1), "u")
&gt;       self.assertEqual(clip("Unit", 1), "U")
E       AssertionError: 'u' != 'U'
E       - u
E       + U

tests/test_clip.py:64: AssertionError</failure></testcase><testcase classname="tests.test_clip.ClipCase" name="test_subtests" time="0.002"><failure message="AssertionError: 's' != 'S'&#10;- s&#10;+ S">self = &lt;test_clip.ClipCase testMethod=test_subtests&gt;

    def test_subtests(self):
        for text, want in [("sub", "s"), ("Sub", "S")]:
            with self.subTest(text=text):
&gt;               self.assertEqual(clip(text, 1), want)
E               AssertionError: 's' != 'S'
E               - s
E               + S

tests/test_clip.py:69: AssertionError</failure></testcase><testcase classname="tests.test_other" name="test_several" time="0.000" /></testsuite></testsuites>