package diff

import (
	"reflect"
	"testing"
)

func TestPassesHoldFewRowsUnlessTheOrdersAgree(t *testing.T) {
	areas := []areaTally{{code: "a", rows: 4}, {code: "b", rows: 4}, {code: "c", rows: 50}, {code: "d", rows: 4}}
	cases := []struct {
		orderInB string
		expected [][]string
	}{
		{"abcd", [][]string{{"a", "b", "c", "d"}}},
		{"dcba", [][]string{{"a", "b"}, {"c"}, {"d"}}},
		{"bacd", [][]string{{"a", "b"}, {"c", "d"}}},
		{"dabc", [][]string{{"a", "b", "c"}, {"d"}}},
	}
	for _, c := range cases {
		places := map[string]int{}
		for place, code := range c.orderInB {
			places[string(code)] = place
		}
		if found := passes(areas, places, 10); !reflect.DeepEqual(found, c.expected) {
			t.Errorf("against %s: %v, not %v", c.orderInB, found, c.expected)
		}
	}
}
