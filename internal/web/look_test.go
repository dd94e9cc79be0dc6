package web_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// docs/web.md says how docs/web.png is made with it.
var screenshots = flag.String("screenshots", "", "a folder to save pictures of the page in")

// faintText lists the text whose contrast with all that lies behind it is under 4.5:1, by WCAG's formula.
const faintText = `{
	const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const luminance = (color) => {
		canvas.fillStyle = color;
		canvas.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => v / 255)
			.map((v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = (e) => (e.parentElement && behind(e.parentElement), luminance(getComputedStyle(e).backgroundColor));
	[...document.querySelectorAll("body *")].flatMap((e) => {
		const hasText = e.value || [...e.childNodes].some((n) => n instanceof Text && n.data.trim());
		if (!e.checkVisibility() || e.matches("progress, [type=range], [type=checkbox]") || !hasText && !e.placeholder) return [];
		const back = behind(e);
		const text = luminance(getComputedStyle(e, hasText ? null : "::placeholder").color);
		const ratio = Math.max(back, text) / Math.min(back, text);
		return ratio < 4.5 ? [e.outerHTML.slice(0, 80) + " " + ratio] : [];
	})
}`

// look checks that the view fits a wide and a narrow screen and can be read in
// both colour schemes, and saves its pictures if asked.
func (p tab) look(name string) {
	p.Helper()
	for _, width := range []int64{375, 1280} {
		p.do(chromedp.EmulateViewport(width, 860))
		assert.LessOrEqual(p, evaluate[int64](p, "document.documentElement.scrollWidth"), width, "%s scrolls sideways", name)
		for _, scheme := range []string{"dark", "light"} {
			_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			require.NoError(p, err)
			assert.Empty(p, evaluate[[]string](p, "%s", faintText), "%s, %s", name, scheme)
			if *screenshots != "" {
				png, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
				require.NoError(p, err)
				require.NoError(p, os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%s-%d.png", name, scheme, width)), png, 0o644))
			}
		}
	}
}
