package main

import (
	"testing"
	"time"
)

func TestACancelledCallKeepsNoHandle(t *testing.T) {
	closed := make(chan struct{})
	register("test.late", func(c *call, _ struct{}) (any, error) {
		<-c.Done()
		return map[string]any{"handle": keep("value", func() { close(closed) })}, nil
	})
	c, _ := calls.get(begin("test.late", []byte("{}")))
	c.cancel()
	select {
	case <-closed:
	case <-time.After(time.Minute):
		t.Error("the value stayed open")
	}
}
