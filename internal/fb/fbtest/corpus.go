package fbtest

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"xfmount/internal/corpus"
)

// Row is a row of a table of expected results, by column.
type Row map[string]string

// Int returns a column that holds a number.
func (r Row) Int(column string) int {
	n, err := strconv.Atoi(r[column])
	if err != nil {
		panic(err)
	}
	return n
}

// Expected returns a table of what the corpus's real Frostbite files hold.
func Expected(t testing.TB, name string) []Row {
	t.Helper()
	reader := csv.NewReader(bytes.NewReader(Real(t, "expected/"+name)))
	reader.Comma = '\t'
	records, err := reader.ReadAll()
	if err != nil || len(records) < 2 {
		t.Fatalf("%s has no rows: %v", name, err)
	}
	var rows []Row
	for _, record := range records[1:] {
		row := Row{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// Real returns a Frostbite file of the corpus.
func Real(t testing.TB, name string) []byte {
	t.Helper()
	return corpus.ReadFile(t, "frostbite/"+name)
}

// Damage returns a copy of data that is cut short or has a few bits flipped,
// more often near its start, where the headers are.
func Damage(random *rand.Rand, data []byte) []byte {
	if random.IntN(4) == 0 {
		return slices.Clone(data[:random.IntN(len(data))])
	}
	data = slices.Clone(data)
	for range 1 + random.IntN(4) {
		data[random.IntN(max(1, len(data)>>random.IntN(8)))] ^= 1 << random.IntN(8)
	}
	return data
}
