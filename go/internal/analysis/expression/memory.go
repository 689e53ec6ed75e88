package expression

import (
	"encoding/binary"

	"rxdb/go/internal/model/column"
)

// recall is calculate, but only for the rows that no batch has had before.
func (ev *Evaluator) recall(inputs []*column.Vector, rows int) (*column.Values, error) {
	if rows > mostRemembered/8 {
		return ev.calculate(inputs, rows)
	}
	ev.remembering.Lock()
	defer ev.remembering.Unlock()
	if len(ev.remembered) > mostRemembered {
		clear(ev.remembered)
		ev.results.Reset(ev.Type)
	}
	keys := make([]string, rows)
	var unknown []uint32
	for row := range keys {
		keys[row] = keyOf(inputs, row)
		if _, known := ev.remembered[keys[row]]; !known {
			unknown = append(unknown, uint32(row))
		}
	}
	if err := ev.remember(inputs, unknown, keys); err != nil {
		return nil, err
	}
	values := &column.Values{Type: ev.Type}
	for _, key := range keys {
		values.AppendFrom(&ev.results, ev.remembered[key])
	}
	return values, nil
}

func (ev *Evaluator) remember(inputs []*column.Vector, rows []uint32, keys []string) error {
	if len(rows) == 0 {
		return nil
	}
	chosen := make([]*column.Vector, len(inputs))
	for i, v := range inputs {
		chosen[i] = &column.Vector{}
		chosen[i].Gather(v, rows)
	}
	values, err := ev.calculate(chosen, len(rows))
	if err != nil {
		return err
	}
	for i, row := range rows {
		ev.remembered[keys[row]] = ev.results.Len()
		ev.results.AppendFrom(values, i)
	}
	return nil
}

// keyOf spells out a row's values and states.
func keyOf(inputs []*column.Vector, row int) string {
	key := make([]byte, 0, 64)
	for _, v := range inputs {
		entry := v.Entry(row)
		state := v.Values.State(entry)
		key = append(key, byte(state))
		switch {
		case state != column.Valid:
		case v.Values.Type == column.Text:
			key = binary.AppendUvarint(key, uint64(len(v.Values.Text(entry))))
			key = append(key, v.Values.Text(entry)...)
		default:
			key = binary.LittleEndian.AppendUint64(key, v.Values.Hash(entry)) // which is one-to-one for numbers
		}
	}
	return string(key)
}
