package codec

import "testing"

func TestDescribingATypeWithNoName(t *testing.T) {
	const text = `[[1,2],null]`
	var lists [][]uint8
	s := SlotOf(&lists).With(func(d *Description) {
		d.Numbers("[]")
		d.OrNull("[]")
	})
	if err := decodeSlot([]byte(text), s); err != nil {
		t.Fatal(err)
	}
	if got, _ := encodeSlot(s); string(got) != text {
		t.Errorf("got %s", got)
	}
	if got, _ := encodeSlot(SlotOf(&lists)); string(got) != `["AQI=",""]` {
		t.Errorf("the description reached other slots: %s", got)
	}
}
