package main

import (
	"testing"

	"corpus/plugins/hosttest"
)

func TestConformance(t *testing.T) { hosttest.Run(t, hosttest.Config{}) }
