package main

import (
	"strings"
	"testing"
	"time"
)

func TestAPanicBecomesAnErrorAndLetsGoOfHandles(t *testing.T) {
	closed := false
	handle := keep("value", func() { closed = true })
	register("test.panic", func(c *call, _ struct{}) (any, error) {
		if _, err := use[string](c, handle); err != nil {
			return nil, err
		}
		held, _ := handles.take(handle)
		held.release() // as Python may, while a call runs
		if closed {
			t.Error("the value closed while in use")
		}
		panic("broken")
	})
	id := begin("test.panic", []byte("{}"))
	reply := string(wait(id, time.Minute))
	reported := strings.Contains(reply, `"type":"Error"`) && strings.Contains(reply, "broken")
	if !reported || !closed {
		t.Errorf("closed: %v; reply: %s", closed, reply)
	}
}
