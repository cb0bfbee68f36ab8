package testkit

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"syscall"
)

// UI is a running `corpus ui`.
type UI struct {
	org     *Org
	address *url.URL
}

// UI starts `corpus ui`, until the test ends.
func (o *Org) UI() UI {
	o.tb.Helper()
	cmd := o.Command("corpus", "ui")
	stdout, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		o.tb.Fatal("corpus ui did not start")
	}
	o.tb.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			o.tb.Errorf("corpus ui: %v", err)
		}
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	address, err := url.Parse(strings.TrimSpace(line))
	if err != nil || address.Host == "" {
		o.tb.Fatalf("corpus ui printed %q", line)
	}
	return UI{o, address}
}

// URL returns the address of a path, which may have a query, with the secret.
func (u UI) URL(path string) string {
	path, query, _ := strings.Cut(path, "?")
	return "http://" + u.address.Host + path + "?" + u.address.RawQuery + "&" + query
}

// Request returns a GET, or a POST if there is a form.
func (u UI) Request(path string, form url.Values) *http.Request {
	u.org.tb.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(context.Background(), method, u.URL(path), strings.NewReader(form.Encode()))
	if err != nil {
		u.org.tb.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return request
}

// Open sends a request and returns the status and the body, which is closed when the test ends.
func (u UI) Open(request *http.Request) (int, io.Reader) {
	u.org.tb.Helper()
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		u.org.tb.Fatal(err)
	}
	u.org.tb.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Body
}

// Do sends a request and returns the status and the whole body.
func (u UI) Do(request *http.Request) (int, string) {
	u.org.tb.Helper()
	status, body := u.Open(request)
	text, err := io.ReadAll(body)
	if err != nil {
		u.org.tb.Fatal(err)
	}
	return status, string(text)
}

// Get returns a page that must exist.
func (u UI) Get(path string) string {
	u.org.tb.Helper()
	status, body := u.Do(u.Request(path, nil))
	if status != http.StatusOK {
		u.org.tb.Fatalf("%s: status %d: %s", path, status, body)
	}
	return body
}
