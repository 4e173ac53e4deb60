package demo

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
)

const (
	pictureWidth  = 1024
	pictureHeight = 384
	horizon       = 290
	sunX, sunY    = pictureWidth / 2, 175
	sunRadius     = 88
)

var (
	night  = color.NRGBA{18, 8, 58, 255}
	dusk   = color.NRGBA{228, 44, 130, 255}
	yellow = color.NRGBA{255, 232, 70, 255}
	cyan   = color.NRGBA{40, 235, 245, 255}
)

// skyline paints a city at sunset, over a glowing grid.
func skyline() *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, pictureWidth, pictureHeight))
	for y := range pictureHeight {
		for x := range pictureWidth {
			picture.SetNRGBA(x, y, backdrop(x, y))
		}
	}
	random := rand.New(rand.NewPCG(20, 77))
	for range 160 {
		if x, y := random.IntN(pictureWidth), random.IntN(horizon/2); math.Hypot(float64(x-sunX), float64(y-sunY)) > 1.3*sunRadius {
			picture.SetNRGBA(x, y, color.NRGBA{255, 255, 255, 255})
		}
	}
	paintTowers(picture, random, 150, mix(night, dusk, 0.3))
	paintTowers(picture, random, 95, mix(night, color.NRGBA{A: 255}, 0.4))
	return picture
}

func backdrop(x, y int) color.NRGBA {
	if y >= horizon {
		depth := float64(y-horizon) + 2
		if x%32 < 2 || math.Mod(math.Sqrt(depth)*0.8, 1) < 0.12 {
			return mix(dusk, cyan, depth/50)
		}
		return mix(mix(night, dusk, 0.35), night, depth/50)
	}
	sky := mix(night, dusk, math.Pow(float64(y)/horizon, 2.2))
	distance := math.Hypot(float64(x-sunX), float64(y-sunY))
	sky = mix(sky, dusk, 0.6*math.Exp(-math.Max(distance-sunRadius, 0)/30))
	if inStripe := y > sunY-20 && (y-sunY+20)%16 < 2+(y-sunY+20)/18; inStripe {
		return sky
	}
	return mix(sky, mix(yellow, dusk, float64(y-sunY+sunRadius)/(2.6*sunRadius)), sunRadius-distance)
}

func paintTowers(picture *image.NRGBA, random *rand.Rand, tallest int, wall color.NRGBA) {
	for x := 0; x < pictureWidth; {
		width := 18 + random.IntN(26)
		// They stay low in front of the sun.
		room := 0.35 + 0.65*math.Min(1, math.Abs(float64(x+width/2-sunX))/(2*sunRadius))
		tower := image.Rect(x, horizon-int(room*float64(tallest/3+random.IntN(tallest*2/3))), x+width, horizon)
		fill(picture, tower, wall)
		light := []color.NRGBA{yellow, cyan, dusk}[random.IntN(3)]
		for wy := tower.Min.Y + 5; wy < horizon-6; wy += 8 {
			for wx := x + 4; wx < x+width-5; wx += 6 {
				if random.IntN(3) == 0 {
					fill(picture, image.Rect(wx, wy, wx+3, wy+3), light)
				}
			}
		}
		x += width + random.IntN(5)
	}
}

func fill(picture draw.Image, area image.Rectangle, c color.Color) {
	draw.Draw(picture, area, image.NewUniform(c), image.Point{}, draw.Src)
}

func mix(a, b color.NRGBA, t float64) color.NRGBA {
	t = math.Max(0, math.Min(1, t))
	blend := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*t + 0.5) }
	return color.NRGBA{blend(a.R, b.R), blend(a.G, b.G), blend(a.B, b.B), 255}
}
