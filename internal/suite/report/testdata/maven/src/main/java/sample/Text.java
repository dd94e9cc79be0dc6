package sample;

import java.util.List;

/** A wrong attempt: it trims, lowers, crashes on "" and accepts a negative width. */
class Text {
    static String clip(String text, int width) {
        String whole = text.charAt(0) + text.substring(1);
        return whole.substring(0, Math.min(Math.max(width, 0), text.length())).trim().toLowerCase();
    }

    static List<String> words(String text) {
        return List.of(text.split(" "));
    }
}
