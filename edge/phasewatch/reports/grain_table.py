from phasewatch.rendering.grain_points import central_points, doubtful_grains

__all__ = ["central_points", "doubtful_grains"]
