package sample;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class OldTest {
    @Parameterized.Parameters
    public static Object[][] rows() {
        return new Object[][] {
            {"old", "ol"},
            {"oLd", "oL"},
        };
    }

    @Parameterized.Parameter(0) public String text;
    @Parameterized.Parameter(1) public String want;

    @Test
    public void cuts() {
        assertEquals(want, Text.clip(text, 2));
    }
}
