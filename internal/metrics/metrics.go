// Package metrics serves an organisation's figures to Prometheus. Only the loop's
// binary links it, so that no command pays for its start-up.
package metrics

import (
	"context"
	"errors"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"corpus/reconciler"
)

// Handler reads the store at each scrape, and costs nothing between them.
func Handler(r *reconciler.Reconciler) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{r}, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	return mux
}

type collector struct{ r *reconciler.Reconciler }

// Describe describes nothing, which makes this an unchecked collector: its series come and go with the seats.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("corpus_"+name, help, nil, labels), prometheus.GaugeValue, value)
	}
	ctx := context.Background()
	status, statusErr := c.r.Status(ctx)
	spend, spendErr := c.r.Spend(ctx, 0, false)
	matters, mattersErr := c.r.Matters(ctx, nil)
	if err := errors.Join(statusErr, spendErr, mattersErr); err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
		return
	}
	gauge("seats", "Confirmed seats.", float64(len(status.Seats)), nil)
	gauge("seats_ceiling", "The most seats allowed.", float64(status.MaxSeats), nil)
	gauge("decisions_waiting", "Actions and other matters that wait for the operator.", float64(status.Loop.Waiting+status.Loop.Suggestions+len(matters)), nil)
	gauge("roster_broken", "1 if the declarations do not load.", float64(min(1, len(status.Loop.Problem))), nil)
	for _, seat := range status.Seats {
		labels := prometheus.Labels{"seat": seat.Name}
		gauge("seat_status", "1 for the seat's status.", 1, prometheus.Labels{"seat": seat.Name, "status": string(seat.Status), "residency": string(seat.Residency)})
		gauge("seat_queued_messages", "Messages that wait for the seat.", float64(seat.Queued), labels)
		gauge("seat_spent_dollars", "Dollars in the seat's current budget period.", seat.Spent.USD, labels)
		gauge("seat_spent_tokens", "Tokens in the seat's current budget period.", float64(seat.Spent.Tokens), labels)
	}
	for _, limit := range spend.Limits {
		labels := prometheus.Labels{"seat": limit.Seat, "measure": string(limit.Measure), "per": string(limit.Per)}
		gauge("budget_limit", "A limit; the organisation's has no seat.", limit.Limit, labels)
		gauge("budget_used", "How much of the limit is used.", limit.Used, labels)
	}
}
