// Package ui tests `corpus ui` in Chromium. `make test-ui` runs it, and with SHOTS=DIR
// keeps a screenshot of every page.
package ui

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"corpus/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// browser is one tab on one organisation's pages.
type browser struct {
	testkit.UI
	t   *testing.T
	tab context.Context //nolint:containedctx // It is how chromedp names a tab.
}

func needBrowser(t *testing.T) *testkit.Org {
	t.Helper()
	if os.Getenv("CORPUS_TEST_UI") == "" {
		t.Skip("it needs Chromium: run `make test-ui`")
	}
	return testkit.New(t)
}

func open(t *testing.T, o *testkit.Org) browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true), chromedp.WSURLReadTimeout(time.Minute))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	ui := o.UI()
	t.Cleanup(stopBrowser)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return browser{ui, t, ctx}
}

func perform[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, testkit.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func (b browser) keys(selector, keys string) {
	b.t.Helper()
	perform(b, chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func (b browser) visit(path string) {
	b.t.Helper()
	perform(b, chromedp.Navigate(b.URL(path)))
}

func (b browser) holds(expression string) bool {
	return perform(b, chromedp.Evaluate[bool]("Boolean("+expression+")"))
}

// shows waits until the page has the text. A page that is leading to another cannot be read for a moment.
func (b browser) shows(text string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, 2*testkit.Patience)
	defer cancel()
	var shown string
	var err error
	if !testkit.Eventually(func() bool {
		shown, err = chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
		return err == nil && strings.Contains(shown, text)
	}) {
		b.t.Fatalf("the page never showed %q (%v):\n%s", text, err, shown)
	}
}

// press presses a button from the keyboard, once the plan has stood still long enough to be read.
func (b browser) press(selector string) {
	b.t.Helper()
	testkit.Eventually(func() bool {
		return b.holds(`!(Date.now() - document.getElementById("plan")?.dataset.swapped < settle)`)
	})
	b.keys(selector, "\r")
}

// inspect checks that the page fits a wide and a narrow window, in light and in dark.
func (b browser) inspect(name string) {
	b.t.Helper()
	for _, look := range []struct {
		scheme        string
		width, height int64
	}{{"light", 1200, 760}, {"dark", 390, 760}} {
		scheme := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}}
		if _, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, scheme); err != nil {
			b.t.Fatal(err)
		}
		perform(b, chromedp.EmulateViewport(look.width, look.height))
		if !b.holds("document.documentElement.scrollWidth <= innerWidth && document.querySelector('nav').clientWidth > 300") {
			b.t.Errorf("%s does not fit a window of %d", name, look.width)
		}
		if dark := b.holds(`parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 64`); dark != (look.scheme == "dark") {
			b.t.Errorf("%s does not follow the %s scheme", name, look.scheme)
		}
		if dir := os.Getenv("CORPUS_TEST_SHOTS"); dir != "" {
			picture := perform(b, chromedp.FullScreenshot(100))
			if err := os.WriteFile(filepath.Join(dir, name+"-"+look.scheme+".png"), picture, 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}
