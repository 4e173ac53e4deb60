package gltf

import "math"

// Matrix is an affine transform of column vectors, stored column by column.
// These are the same 16 numbers as a transform of row vectors stored row by row.
type Matrix [16]float64

// Identity returns the transform that changes nothing.
func Identity() Matrix { return Matrix{0: 1, 5: 1, 10: 1, 15: 1} }

// Local is the transform from the node's space to its parent's.
func (n *Node) Local() Matrix {
	if n.Matrix != nil {
		return *n.Matrix
	}
	m := Identity()
	if n.Rotation != nil {
		m = rotationMatrix(*n.Rotation)
	}
	for axis := range 3 {
		if n.Scale != nil {
			for row := range 3 {
				m[4*axis+row] *= float64(n.Scale[axis])
			}
		}
		if n.Translation != nil {
			m[12+axis] = float64(n.Translation[axis])
		}
	}
	return m
}

func rotationMatrix(q [4]float32) Matrix {
	x, y, z, w := float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])
	norm := x*x + y*y + z*z + w*w
	if norm == 0 {
		return Identity()
	}
	s := 2 / norm
	return Matrix{
		1 - s*(y*y+z*z), s * (x*y + z*w), s * (x*z - y*w), 0,
		s * (x*y - z*w), 1 - s*(x*x+z*z), s * (y*z + x*w), 0,
		s * (x*z + y*w), s * (y*z - x*w), 1 - s*(x*x+y*y), 0,
		0, 0, 0, 1,
	}
}

// Mul returns the transform that applies n and then m.
func (m Matrix) Mul(n Matrix) (product Matrix) {
	for i := range product {
		row, column := i%4, n[i&^3:]
		product[i] = m[row]*column[0] + m[4+row]*column[1] + m[8+row]*column[2] + m[12+row]*column[3]
	}
	return product
}

// Determinant is negative for a transform that mirrors.
func (m Matrix) Determinant() float64 {
	return m[0]*(m[5]*m[10]-m[6]*m[9]) + m[1]*(m[6]*m[8]-m[4]*m[10]) + m[2]*(m[4]*m[9]-m[5]*m[8])
}

// Inverse returns the identity and false if m has no inverse that float32 can hold.
func (m Matrix) Inverse() (Matrix, bool) {
	inverse, det := Identity(), m.Determinant()
	for row := range 3 {
		a, b := m[(row+1)%3*4:], m[(row+2)%3*4:]
		for column := range 3 {
			i, j := (column+1)%3, (column+2)%3
			inverse[4*column+row] = (a[i]*b[j] - a[j]*b[i]) / det
		}
		inverse[12+row] = -(inverse[row]*m[12] + inverse[4+row]*m[13] + inverse[8+row]*m[14])
	}
	for _, v := range inverse {
		if !(math.Abs(v) <= math.MaxFloat32) {
			return Identity(), false
		}
	}
	return inverse, true
}

// Translation is where m puts the origin.
func (m Matrix) Translation() [3]float32 { return m.Point([3]float32{}) }

// Rotation is the unit quaternion (x, y, z, w) of m, whose scale is set aside.
func (m Matrix) Rotation() [4]float32 {
	m = m.unscaled()
	// Each row is the quaternion times one of its own components. The row of the largest is the most precise.
	rows := [4][4]float64{
		{1 + m[0] - m[5] - m[10], m[1] + m[4], m[2] + m[8], m[6] - m[9]},
		{m[1] + m[4], 1 - m[0] + m[5] - m[10], m[6] + m[9], m[8] - m[2]},
		{m[2] + m[8], m[6] + m[9], 1 - m[0] - m[5] + m[10], m[1] - m[4]},
		{m[6] - m[9], m[8] - m[2], m[1] - m[4], 1 + m[0] + m[5] + m[10]},
	}
	best := 3
	for i := range 3 {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	return UnitQuaternion(rows[best])
}

// unscaled gives the axes unit length, and undoes a mirroring along the longest.
func (m Matrix) unscaled() Matrix {
	var lengths [3]float64
	longest := 0
	for axis := range lengths {
		x, y, z := m[4*axis], m[4*axis+1], m[4*axis+2]
		if lengths[axis] = math.Sqrt(x*x + y*y + z*z); lengths[axis] > lengths[longest] {
			longest = axis
		}
	}
	if m.Determinant() < 0 {
		lengths[longest] = -lengths[longest]
	}
	for axis, length := range lengths {
		for row := range 3 {
			m[4*axis+row] /= length
		}
	}
	return m
}

// UnitQuaternion normalises q. One without a finite, non-zero length gives no rotation.
func UnitQuaternion(q [4]float64) [4]float32 {
	length := math.Sqrt(q[0]*q[0] + q[1]*q[1] + q[2]*q[2] + q[3]*q[3])
	if !(length > 0) || math.IsInf(length, 0) {
		return [4]float32{3: 1}
	}
	return [4]float32{float32(q[0] / length), float32(q[1] / length), float32(q[2] / length), float32(q[3] / length)}
}

// Point transforms a position.
func (m Matrix) Point(p [3]float32) (moved [3]float32) {
	for row := range moved {
		moved[row] = float32(m[row]*float64(p[0]) + m[4+row]*float64(p[1]) + m[8+row]*float64(p[2]) + m[12+row])
	}
	return moved
}

// ForDirections returns m without its translation.
func (m Matrix) ForDirections() Matrix {
	m[12], m[13], m[14] = 0, 0, 0
	return m
}

// ForNormals returns the transform that keeps normals at right angles to a surface moved by m.
func (m Matrix) ForNormals() Matrix {
	n, _ := m.ForDirections().Inverse()
	n[1], n[4], n[2], n[8], n[6], n[9] = n[4], n[1], n[8], n[2], n[9], n[6]
	return n
}
