package sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextTest {
    @Test
    void several() {
        assertEquals("ab", Text.clip("abc", 2));
        assertEquals("AB", Text.clip("ABC", 2));
        assertEquals("X", Text.clip("XYZ", 1));
    }

    @ParameterizedTest
    @CsvSource({
        "hello, 2, he",
        "a b, 2, 'a '",
        "'', 3, ''",
    })
    void rows(String text, int width, String want) {
        assertEquals(want, Text.clip(text, width));
    }

    @Test
    void negative() {
        assertThrows(IllegalArgumentException.class, () -> Text.clip("abc", -1));
    }

    @Test
    void fluent() {
        assertThat(Text.clip("Tom", 1)).isEqualTo("T");
    }

    @Test
    void lists() {
        assertEquals(List.of("a", "b"), Text.words("a  b"));
    }

    @Test
    @Disabled
    void skipped() {
        assertEquals("S", Text.clip("Skip", 1));
    }

    @Nested
    class Passing {
        @Test
        void several() {
            assertEquals("p", Text.clip("pass", 1));
        }
    }
}
