package parallel

import (
	"slices"
	"testing"
)

func TestForCallsEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 2, 1000} {
		calls := make([]int, n)
		For(n, func(i int) { calls[i]++ })
		if !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d pieces were called %v times", n, calls)
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	For(100, func(int) { panic("broken") })
}

func TestLargePiecesGoFirstAndTheRestKeepTheirOrder(t *testing.T) {
	sizes := []int64{1, 3, 1 << 30, 2, 1 << 31, 0}
	got := LargeFirst(len(sizes), func(i int) int64 { return sizes[i] })
	if want := []int{4, 2, 0, 1, 3, 5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
